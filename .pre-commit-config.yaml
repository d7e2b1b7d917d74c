# The hooks of .pre-commit-hooks.yaml, run from this checkout. Activate its virtual environment first.
repos:
  - repo: local
    hooks:
      - id: reconciler-validate
        name: reconciler validate
        entry: reconciler validate
        language: system
        always_run: true
        pass_filenames: false
      - id: reconciler-test
        name: reconciler test
        entry: reconciler test
        language: system
        always_run: true
        pass_filenames: false
      - id: ruff-check
        name: ruff check
        entry: ruff check
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format --check
        language: system
        types: [python]
