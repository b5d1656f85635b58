/** Puts this implementation behind the adapter protocol (spec/protocol.md). */

import { readFileSync } from "node:fs";

import { load } from "./loader/load.js";
import { discover } from "./registry/discover.js";
import { Conversation } from "./runtime/conversation.js";
import { serve } from "./wire.js";
import { worldBehind } from "./world.js";

const { name, version } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));

let conversation = null;

serve({
  initialize: () => ({ protocol: 1, name, version }),

  load({ path }) {
    const { agent, errors } = load(path);
    return agent ? { agent } : { errors };
  },

  discover: ({ project, home }) => discover(project, home),

  open({ path, tools }, request) {
    const { agent, errors } = load(path);
    conversation = agent ? new Conversation(agent, tools, worldBehind(request)) : null;
    return agent ? {} : { errors };
  },

  run({ message }) {
    if (!conversation) throw new Error("no conversation is open");
    return conversation.run(message);
  },
});
