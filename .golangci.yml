version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bidichk
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - makezero
    - nilerr
    - nilnesserr
    - nolintlint
    - reassign
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # Output goes through internal/safefile, which checks Close; the rest is only read.
      - linters: [errcheck]
        source: '^\s*defer \w+\.Close\(\)$'

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
