site_name: rkhs-ref
site_dir: build/site
strict: true
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions:
  - tables
  - pymdownx.superfences
  - toc:
      # As GitHub makes them, so that a link to a heading works in both.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: null
            show_root_heading: true
            show_source: false
            show_bases: false
nav:
  - Home: index.md
  - Tutorials: [testing-a-library.md, judging-an-answer.md, deriving-a-rate.md, glossary.md]
  - The test kit:
      - checking-a-kernel.md
      - checking-derivatives.md
      - checking-a-family.md
      - pytorch-and-jax.md
      - checking-a-solver.md
      - checking-a-posterior.md
      - other-languages.md
      - vectors.md
      - findings.md
  - The oracle: [verdicts.md, kernels.md, formulas.md, fitting.md, tables.md, posteriors.md]
  - Theory: [rates.md, mathematics.md, proofs.md, pitfalls.md]
  - Reference: [reference.md, api.md, performance.md, architecture.md]
