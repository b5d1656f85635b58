"""A bare python-frontmatter and jsonschema loop: `check_headers.py SCHEMA FOLDER`."""

import json
import sys
from pathlib import Path

import frontmatter
import jsonschema

validator = jsonschema.Draft202012Validator(json.loads(Path(sys.argv[1]).read_bytes()))
for path in Path(sys.argv[2]).iterdir():
    validator.validate(frontmatter.load(str(path)).metadata)
