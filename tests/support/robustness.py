"""`make seeds` and `make reruns`. The arguments are seeds, `threads`, `reruns` and chapter names.

No verdict may depend on the seed, and no output on the thread count. With a parameter at either
end of its range, a verdict may become inconclusive, but may not change in any other way.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

from memcap._cli.chapters import find_source_directory, list_chapter_names, read_chapter
from memcap._cli.execution import ChapterError, execute_chapters
from memcap._cli.notebook_metadata import collect_claims, list_cell_outputs
from memcap._cli.parameters import read_parameter_ranges, read_parameters
from memcap._utils.exceptions import InputError
from memcap._utils.threads import get_thread_count
from memcap.book.claims import ENFORCE_VARIABLE, INCONCLUSIVE

SOURCE_DIRECTORY = find_source_directory()
# These only add samples, so they are tested at twice the default and not at their maximum, which
# would take hours.
SAMPLE_SIZE_PARAMETERS = {
    "copies",
    "matrices",
    "networks",
    "repeats",
    "repeats_at_one",
    "samples",
    "shuffles",
    "starts",
}
# A string parameter has no range, so these are its extreme values.
STRING_PARAMETER_EXTREMES = {"shares": ("1, 1", "6000 5 4 3 2 1")}


def execute_chapter(name, parameters, thread_count=1):
    environment = dict.fromkeys(["NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(thread_count))
    environment[ENFORCE_VARIABLE] = ""
    ((_, notebook, _),) = execute_chapters(SOURCE_DIRECTORY, {name: parameters}, environment)
    return notebook


def list_outputs_without_images(notebook):
    return [
        output.get("text") or {**output.data, "image/png": None}
        for output in list_cell_outputs(notebook)
    ]


def list_parameter_sets(name, check):
    """Return the parameter overrides with which `check` executes the chapter `name`."""
    chapter = read_chapter(SOURCE_DIRECTORY, name)
    defaults = read_parameters(chapter)
    if check == "threads":
        return [{}]
    if check != "reruns":
        return [{"seed": int(check)}] if "seed" in defaults else []
    extremes = {key: pair for key, pair in STRING_PARAMETER_EXTREMES.items() if key in defaults}
    for key, (minimum, maximum) in read_parameter_ranges(chapter).items():
        if key in SAMPLE_SIZE_PARAMETERS:
            maximum = min(maximum, 2 * defaults[key])
        extremes[key] = (minimum, maximum)
    return [{key: value} for key, pair in extremes.items() for value in pair]


def find_failures(check, name, parameters):
    """Execute a chapter, and return a message for each way in which it fails `check`."""
    try:
        notebook = execute_chapter(name, parameters, 2 if check == "threads" else 1)
    except (InputError, ChapterError) as error:
        return [str(error)]
    allowed_verdicts = [INCONCLUSIVE] if check == "reruns" else []
    failures = [
        f"{claim.id} is {claim.verdict}: {claim.ours}"
        for claim in collect_claims(notebook)
        if claim.verdict not in (claim.expected, *allowed_verdicts)
    ]
    failures += [
        output.text for output in list_cell_outputs(notebook) if output.get("name") == "stderr"
    ]
    if check == "threads":
        serial_notebook = execute_chapter(name, parameters)
        if list_outputs_without_images(notebook) != list_outputs_without_images(serial_notebook):
            failures.append("its output depends on the thread count")
    return failures


def main(arguments):
    all_names = list_chapter_names(SOURCE_DIRECTORY)
    names = [name for name in all_names if name in arguments] or all_names
    checks = [argument for argument in arguments if argument not in names]
    jobs = [
        (check, name, parameters)
        for check in checks
        for name in names
        for parameters in list_parameter_sets(name, check)
    ]
    has_failed = False
    with ThreadPoolExecutor(get_thread_count()) as pool:
        results = pool.map(lambda job: find_failures(*job), jobs)
        for (check, name, parameters), failures in zip(jobs, results, strict=True):
            print(f"{name} {parameters or check}: {'; '.join(failures) or 'passed'}", flush=True)
            has_failed |= bool(failures)
    return has_failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
