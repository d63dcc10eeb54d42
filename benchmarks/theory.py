"""The large-N theory. It has no peer, and each answer is cached, so each is timed once."""

from timing import measure_best_time, print_header, print_row

from memcap.potts import capacity_with_shares, teacher_error, training_error

CLASS_COUNTS = [
    (5, 3, 2),  # The bounds meet.
    (6, 2, 2),
    (77, 77, 46),  # Near the edge of the solvable region, where the iteration is slowest.
    (4, 2, 2, 2),
    (4, 3, 3, 3, 3),
    (21, 20, 19, 18, 17, 16),
]


def main():
    training_error(5, 2)  # Load SciPy's Sobol tables before timing.
    print_header("call", "seconds")
    for counts in CLASS_COUNTS:
        seconds, _ = measure_best_time(capacity_with_shares, counts, repeats=1)
        print_row(f"`capacity_with_shares({list(counts)})`", f"{seconds:.2f}")
    for function in (training_error, teacher_error):
        for q_out in (3, 10):
            seconds, _ = measure_best_time(function, range(1000), q_out, repeats=1)
            print_row(f"`{function.__name__}`, 1,000 loads, {q_out} classes", f"{seconds:.2f}")


if __name__ == "__main__":
    main()
