site_name: flukecheck
site_description: Is the best backtest of a sweep more than luck?
site_dir: build/site
use_directory_urls: false
strict: true
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
hooks:
  - .ci/site_pages.py
theme:
  name: readthedocs
  highlightjs: false
  navigation_depth: 2
extra_css: [site.css]
markdown_extensions:
  - toc: { permalink: true }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            separate_signature: true
            merge_init_into_class: true
            docstring_section_style: list
            docstring_options: { warn_missing_types: false, warn_unknown_params: false }
            filters: ["!^_"]
nav:
  - index.md
  - Start:
      - tutorial.md
      - which-call.md
      - verdict.md
      - winners.md
  - Your data:
      - inputs.md
      - engines.md
      - stray-columns.md
      - exposure.md
  - Your research:
      - searches.md
      - ledger.md
      - cross-validation.md
      - many-sweeps.md
      - audit.md
  - The evidence:
      - methods.md
      - calibration.md
      - performance.md
      - other-packages.md
  - Reference:
      - api.md
      - reference.md
      - command-line.md
      - errors.md
      - changelog.md
      - architecture.md
