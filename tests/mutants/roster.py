"""All the implementations, of every profile."""

from tests.mutants import lawful_loaders, lawful_runtimes, loader_faults, registry_faults, runtime_faults

FAULTS = [*loader_faults.FAULTS, *registry_faults.FAULTS, *runtime_faults.FAULTS]
LAWFUL = [*lawful_loaders.LAWFUL, *lawful_runtimes.LAWFUL]
