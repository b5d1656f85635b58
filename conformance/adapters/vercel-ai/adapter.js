/** The Vercel AI SDK behind the adapter protocol. */

import { createRequire } from "node:module";

import { generateText, jsonSchema, MissingToolResultsError, stepCountIs, tool } from "ai";

import { load } from "../javascript/loader/load.js";
import { attempt } from "../javascript/runtime/attempts.js";
import { systemPrompt } from "../javascript/runtime/prompt.js";
import { serve } from "../javascript/wire.js";
import { worldBehind } from "../javascript/world.js";

const { version } = createRequire(import.meta.url)("ai/package.json");

const ANY_OBJECT = jsonSchema({ type: "object" });
const STATUSES = { text: "ok", "error-text": "error", "execution-denied": "denied" };

/** `on_error` ends the run. */
class Aborted extends Error {}

function onTheWire({ role, content }) {
  if (role === "tool") {
    return content.map(({ toolCallId: id, output }) => ({
      role,
      id,
      text: output.value ?? "",
      status: STATUSES[output.type],
    }));
  }
  const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
  if (role === "user") return { role, text };
  const calls = content
    .filter(({ type }) => type === "tool-call")
    .map((call) => ({ id: call.toolCallId, name: call.toolName, arguments: call.input }));
  return { role, text, calls };
}

function modelOf(agent, world) {
  return {
    specificationVersion: "v3",
    provider: "suite",
    modelId: "suite",
    supportedUrls: {},
    async doGenerate({ prompt: [system, ...messages], tools = [], abortSignal }) {
      abortSignal.throwIfAborted(); // as a provider's fetch would
      const { result, failure } = await attempt(world, agent.loop.on_error, "model", {
        system: system.content,
        messages: messages.flatMap(onTheWire),
        tools: tools.map(({ name }) => name),
        model: agent.preferredModel,
      });
      if (!result) throw new Aborted(failure);
      const calls = result.calls.map((call) => ({
        type: "tool-call",
        toolCallId: call.id,
        toolName: call.name,
        input: JSON.stringify(call.arguments),
      }));
      return {
        content: [{ type: "text", text: result.text }, ...calls],
        finishReason: { unified: calls.length > 0 ? "tool-calls" : "stop" },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    },
  };
}

function toolOf(agent, world, { name, risk }) {
  const mode = agent.approval_mode;
  return tool({
    inputSchema: ANY_OBJECT,
    needsApproval: mode === "always_ask" || (mode === "safe_only" && risk !== "low"),
    async execute(input, { experimental_context: controller }) {
      const outcome = await attempt(world, agent.loop.on_error, "tool", { name, arguments: input });
      if (outcome.result) return outcome.result.output;
      // The SDK shows the model whatever a tool throws; only the signal ends a run.
      if (outcome.abort) controller.abort(new Aborted(outcome.failure));
      throw new Error(outcome.failure);
    },
  });
}

function converse(agent, hostTools, world) {
  const available = hostTools.filter(({ name }) => agent.tools?.includes(name) ?? true);
  const settings = {
    model: modelOf(agent, world),
    system: systemPrompt(agent),
    tools: Object.fromEntries(available.map((each) => [each.name, toolOf(agent, world, each)])),
    stopWhen: stepCountIs(agent.loop.max_iterations),
    experimental_telemetry: { isEnabled: false },
  };
  let history = [];

  function advance(message, controller) {
    const messages = [...history, message];
    return generateText({
      ...settings,
      messages,
      abortSignal: controller.signal,
      experimental_context: controller,
      // An aborted call has no result, so keep the messages as they come.
      experimental_onStepStart: (step) => (history = step.messages),
      onStepFinish: (step) => (history = [...messages, ...step.response.messages]),
    });
  }

  async function run(message) {
    const controller = new AbortController();
    let result = await advance({ role: "user", content: message }, controller);
    for (;;) {
      const requests = result.content.filter(({ type }) => type === "tool-approval-request");
      if (requests.length === 0) break;
      const answers = [];
      for (const { approvalId, toolCall } of requests) {
        const call = { name: toolCall.toolName, arguments: toolCall.input };
        // After an abort, open requests are declined: the SDK refuses a history that leaves one unanswered.
        const answer = controller.signal.aborted ? {} : await world("approve", call);
        const approved = answer.result?.approved === true;
        answers.push({ type: "tool-approval-response", approvalId, approved });
      }
      result = await advance({ role: "tool", content: answers }, controller);
    }
    controller.signal.throwIfAborted();
    if (result.toolCalls.length === 0) return { stop: "completed", text: result.text };
    return { stop: result.steps.length === agent.loop.max_iterations ? "max_iterations" : "aborted" };
  }

  return (message) =>
    run(message).catch((error) => {
      if (error instanceof Aborted || MissingToolResultsError.isInstance(error)) return { stop: "aborted" };
      throw error;
    });
}

let run = null;

serve({
  initialize: () => ({ protocol: 1, name: "vercel-ai", version }),

  open({ path, tools }, request) {
    const { agent, errors } = load(path);
    run = agent ? converse(agent, tools, worldBehind(request)) : null;
    return agent ? {} : { errors };
  },

  run: ({ message }) => run(message),
});
