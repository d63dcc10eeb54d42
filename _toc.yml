format: jb-book
root: book/introduction
parts:
  - caption: Findings
    chapters:
      - file: book/verdicts
      - file: book/errata
      - file: book/notation
  - caption: The papers, replicated
    numbered: 1
    chapters:
      - file: notebooks/gauge-invariances
      - file: notebooks/signal-to-noise
      - file: notebooks/replica-result
      - file: notebooks/table-one
      - file: notebooks/capacity-figures
      - file: notebooks/random-matrices
  - caption: The Potts perceptron, corrected
    numbered: 1
    chapters:
      - file: notebooks/true-capacity
      - file: notebooks/measured-capacity
      - file: notebooks/attractor-network
  - caption: Random networks, settled
    numbered: 1
    chapters:
      - file: notebooks/exact-law
      - file: notebooks/is-it-memory
      - file: notebooks/generator-model
  - caption: What Nadal and Rau left open
    numbered: 1
    chapters:
      - file: notebooks/biased-patterns
      - file: notebooks/above-saturation
      - file: notebooks/real-data
  - caption: Your own data
    numbered: 1
    chapters:
      - file: notebooks/your-patterns
      - file: notebooks/your-matrix
  - caption: In the end
    chapters:
      - file: book/conclusion
  - caption: Reference
    chapters:
      - file: book/rerun
      - file: book/teaching
      - file: book/files
      - file: book/api
        sections:
          - file: book/api/potts
          - file: book/api/hopfield
          - file: book/api/estimator
          - file: book/api/sweeps
          - file: book/api/files
          - file: book/api/book
      - file: book/performance
      - file: book/contributing
      - file: book/changelog
      - file: book/bibliography
