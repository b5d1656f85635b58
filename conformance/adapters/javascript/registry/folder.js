/** Reads one agent folder. */

import { readdirSync, statSync } from "node:fs";
import { parse, sep } from "node:path";

import { hasAgentSuffix, load } from "../loader/load.js";

/**
 * @typedef {object} Layer
 * @property {object[]} agents those that can be listed, unless a higher layer takes their name
 * @property {string[]} withheld further names that the layers below lose
 * @property {{path: string, message: string}[]} errors
 */

/**
 * @param {string} root the project or the home folder
 * @returns {Layer}
 */
export function readLayer(root) {
  const layer = { agents: [], withheld: [], errors: [] };
  const goodByName = new Map();
  for (const path of agentFiles(root, layer.errors)) {
    const { agent, errors, statedName } = load(path);
    if (agent) {
      if (!goodByName.has(agent.name)) goodByName.set(agent.name, []);
      goodByName.get(agent.name).push({ path, agent });
    } else {
      layer.errors.push(...errors.map(({ message }) => ({ path, message })));
      layer.withheld.push(parse(path).name);
      if (statedName !== undefined) layer.withheld.push(statedName);
    }
  }
  for (const [name, files] of goodByName) {
    if (files.length === 1) {
      layer.agents.push(files[0].agent);
    } else {
      layer.withheld.push(name);
      const message = `another file in this folder also has the name ${JSON.stringify(name)}`;
      for (const { path } of files) layer.errors.push({ path, message });
    }
  }
  return layer;
}

function agentFiles(root, errors) {
  // `path.join` would fold `link/..` away, and so name another folder.
  const folder = `${root}${root.endsWith(sep) ? "" : sep}.aggroot${sep}agents`;
  try {
    return readdirSync(folder)
      .filter((name) => !name.startsWith(".") && hasAgentSuffix(name))
      .map((name) => folder + sep + name)
      .filter((path) => !isFolder(path));
  } catch (error) {
    if (error.code !== "ENOENT" && error.code !== "ENOTDIR") {
      errors.push({ path: folder, message: `the folder cannot be read (${error.code})` });
    }
    return [];
  }
}

function isFolder(path) {
  try {
    return statSync(path).isDirectory();
  } catch {
    // A link that leads nowhere is a bad file, which loading reports.
    return false;
  }
}
