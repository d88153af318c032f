# No file names are passed: deleting a file breaks links in files that did not change.
- id: bundlegate-lint
  name: bundlegate lint
  description: Check the bundles and context sets.
  entry: bundlegate lint
  language: python
  always_run: true
  pass_filenames: false
- id: bundlegate-fix
  name: bundlegate lint --fix
  description: Repair links and indexes where that is certain, then check.
  entry: bundlegate lint --fix
  language: python
  always_run: true
  pass_filenames: false
