/** Writes an agent's system prompt, with each of its texts verbatim (PROMPT-3, PROMPT-8). */

const bullet = (text) => `- ${text}`;
const thought = ({ task, reasoning, action }) => `Task: ${task}\nReasoning: ${reasoning}\nAction: ${action}`;
const exchange = ({ user, assistant }) => `User: ${user}\nYou: ${assistant}`;

const SECTIONS = [
  ["personality", "Your character", bullet],
  ["speaking_style", "How you speak", bullet],
  ["behavior_guidelines", "How you work", bullet],
  ["prohibited_actions", "What you must never do", bullet],
  ["thinking_examples", "Examples of your reasoning", thought],
  ["examples", "Examples of your answers", exchange],
];

export function systemPrompt(agent) {
  const sections = SECTIONS.filter(([field]) => agent[field]?.length).map(
    ([field, title, write]) => `## ${title}\n${agent[field].map(write).join("\n")}`,
  );
  return [agent.identity, ...sections].filter(Boolean).join("\n\n");
}
