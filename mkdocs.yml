site_name: symfrp
site_description: Design equations for fibre-reinforced polymers, derived from test databases
use_directory_urls: false  # so that the built pages also open as local files
exclude_docs: hooks/
hooks: [docs/hooks/settings_reference.py]

theme:
  name: material
  font: false  # the manual needs no network
  features: [navigation.sections, navigation.footer, content.code.copy]

extra_css: [manual.css]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_options: { warn_missing_types: false }
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            show_bases: false
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Tutorial:
      - From a workbook to a proposal: tutorial.md
      - The same in Python: tutorial-python.md
      - In a browser: app.md
  - How-to:
      - Shape an equation: how-to-derive.md
      - Compare, calibrate and explain: how-to-compare.md
      - Run a long job: how-to-long-runs.md
      - Extend symfrp: how-to-extend.md
  - Explanation:
      - screening.md
      - methods.md
      - clauses.md
      - physics.md
      - defending.md
      - anfis.md
      - comparing.md
      - amending.md
      - calibration.md
      - new-tests.md
      - bases.md
      - durability.md
      - limits.md
      - architecture.md
  - Reference:
      - commands.md
      - proposal.md
      - settings.md
      - python.md
      - api.md
      - tables.md
      - glossary.md
      - units.md
      - models.md
      - catalogue.md
      - exports.md
      - equation-format.md
      - study-format.md
      - examples.md
      - papers.md
      - our-equations.md
      - benchmarks.md
