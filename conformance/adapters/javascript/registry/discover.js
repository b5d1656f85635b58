/** Stacks the project's, the home folder's and the built-in agents (spec/discovery.md). */

import { resolve } from "node:path";

import { BUILTINS, DEFAULT_AGENT } from "./builtins.js";
import { readLayer } from "./folder.js";

export function discover(project, home) {
  const layers = [{ source: "project", ...readLayer(project) }];
  if (resolve(home) !== resolve(project)) layers.push({ source: "global", ...readLayer(home) });
  layers.push({ source: "builtin", agents: BUILTINS, withheld: [], errors: [] });

  const taken = new Set();
  const listed = [];
  for (const { source, agents, withheld } of layers) {
    for (const agent of agents) {
      if (!taken.has(agent.name)) listed.push({ source, agent });
      taken.add(agent.name);
    }
    for (const name of withheld) taken.add(name);
  }
  return {
    default: listed.some(({ agent }) => agent.name === DEFAULT_AGENT) ? DEFAULT_AGENT : null,
    agents: listed,
    errors: layers.flatMap(({ errors }) => errors),
  };
}
