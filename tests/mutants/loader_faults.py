"""Faulty loaders, of both syntaxes."""

from tests.mutants import loader_faults_json, loader_faults_markdown

FAULTS = [*loader_faults_json.FAULTS, *loader_faults_markdown.FAULTS]
