- id: snaptui
  name: snapshots are reviewed
  description: Fails if the commit holds a snapshot change that nobody has accepted in snaptui. Changes nothing.
  entry: snaptui hook run
  # The snaptui that you review with: an environment of the hook's own would hold a second copy of torch.
  language: system
  # Given names, pre-commit would run it several times, and not at all for a commit that only deletes.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
