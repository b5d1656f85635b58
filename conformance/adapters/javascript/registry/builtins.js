/** The six built-in agents (REGISTRY-5). */

import { withDefaults } from "../loader/defaults.js";

const READING_TOOLS = ["Read", "Glob", "Grep", "DirectoryTree", "GitStatus", "GitDiff", "GitLog"];

export const DEFAULT_AGENT = "coding";

export const BUILTINS = [
  { name: DEFAULT_AGENT, identity: "Make the change that the user asks for, in small steps, and test it." },
  { name: "explore", identity: "Answer questions about the code, citing the files.", tools: READING_TOOLS },
  { name: "plan", identity: "Study the code and lay out the steps of a change.", tools: READING_TOOLS },
  { name: "code-reviewer", identity: "Find the faults in a change, worst first.", tools: READING_TOOLS },
  {
    name: "risk-control",
    identity: "Say what a change could break, and how to undo it.",
    tools: READING_TOOLS,
  },
  {
    name: "verification",
    identity: "Run the checks and report what they show.",
    tools: [...READING_TOOLS, "Shell"],
  },
].map(withDefaults);
