packages:
  # Or: git: URL, with the revision that you installed with pip.
  - local: ../..
