- id: aggroot-validate
  name: validate AggRoot agent files
  description: Checks the Markdown and JSON agents in .aggroot/agents.
  entry: aggroot-ref validate
  language: python
  files: (^|/)\.aggroot/agents/[^/.][^/]*\.(md|json)$
  types: []  # the default, [file], would pass over agents that are symbolic links
  require_serial: true
