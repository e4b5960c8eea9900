version: "2"

run:
  tests: true

linters:
  default: standard
  disable:
    - govet # .ci/run runs go vet itself.
  enable:
    - bidichk
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - lll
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
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict # Only files with Go's standard "Code generated" line are exempt.
    rules:
      # A directive cannot be broken.
      - linters: [lll]
        source: '^//go:generate '
      # Output goes through internal/sys/safefile, which checks Close; the rest is only read.
      - linters: [errcheck]
        source: '^\s*defer \w+\.Close\(\)$'

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
