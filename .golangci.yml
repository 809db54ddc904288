version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (io.Closer).Close
        - (net.Listener).Close
        - (io.ReadCloser).Close
        - (*database/sql.Rows).Close
        - (*os.Root).Close
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        # Errors here are whole sentences, written for users and models.
        - name: error-strings
          disabled: true
    staticcheck:
      checks: [all, -ST1005]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [tidebreak]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
