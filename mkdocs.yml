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
  - Learn: [tutorial.md, app.md, python.md]
  - Prepare your tests: [tables.md, units.md, glossary.md, screening.md]
  - Get an equation: [deriving.md, amending.md, anfis.md, durability.md, long-runs.md]
  - Judge an equation: [comparing.md, defending.md, calibration.md, new-tests.md]
  - Publish an equation: [proposal.md, exports.md]
  - Understand a result: [terms.md, methods.md, limits.md, benchmarks.md]
  - Reference:
      - commands.md
      - settings.md
      - api.md
      - catalogue.md
      - our-equations.md
      - equation-format.md
      - study-format.md
      - examples.md
  - Change symfrp: [extending.md, architecture.md]
