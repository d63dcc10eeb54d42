import os
import subprocess
import sys

from memcap.hopfield._engines import simd


def test_engines_are_correct_at_the_other_vector_width(repository_root, tmp_path):
    other = {"MEMCAP_VECTOR_BYTES": str(64 + 256 - simd.VECTOR_BYTES), "NUMBA_CACHE_DIR": tmp_path}
    code = """if True:
        import os, pytest
        from memcap.hopfield._engines import simd
        from tests.hopfield import test_counting
        from tests.hopfield._engines import test_meet_in_the_middle as test_mitm
        assert simd.VECTOR_BYTES == int(os.environ["MEMCAP_VECTOR_BYTES"])
        test_counting.test_count_memories_matches_reference_in_every_lane_of_several_tiles(5, 2)
        for seed in (1, 7):
            patch = pytest.MonkeyPatch()
            test_mitm.test_mitm_with_several_chunks_and_blocks_matches_gray_code(patch, seed)
    """
    subprocess.run(
        [sys.executable, "-c", code], cwd=repository_root, env=os.environ | other, check=True
    )
