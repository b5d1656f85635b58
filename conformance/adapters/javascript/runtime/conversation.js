/** The agent loop: the strict algorithm of spec/running.md. */

import { attempt } from "./attempts.js";
import { CallHistory } from "./history.js";
import { systemPrompt } from "./prompt.js";

/**
 * The model, the tools and the user. An outcome holds either a `result` or a `failure`'s message.
 *
 * @typedef {(method: "model" | "approve" | "tool" | "ask_error", params: object)
 *   => Promise<{result?: any, failure?: string}>} World
 */

const SKIPPED = { status: "skipped", text: "The run stopped before this call was executed." };
const UNAVAILABLE = { status: "unavailable", text: "This tool is not available." };
const DENIED = { status: "denied", text: "The user did not approve this call." };

export class Conversation {
  #agent;
  #world;
  #system;
  /** The risk of each available tool, by name. */
  #risks;
  #messages = [];

  /**
   * @param {object} agent a canonical agent
   * @param {{name: string, risk: "low" | "medium" | "high"}[]} hostTools
   * @param {World} world
   */
  constructor(agent, hostTools, world) {
    const available = hostTools.filter(({ name }) => agent.tools?.includes(name) ?? true);
    this.#agent = agent;
    this.#world = world;
    this.#system = systemPrompt(agent);
    this.#risks = new Map(available.map(({ name, risk }) => [name, risk]));
  }

  /** @returns {Promise<{stop: string, text?: string}>} */
  async run(message) {
    const history = new CallHistory(this.#agent.loop);
    this.#messages.push({ role: "user", text: message });
    for (let iteration = 0; iteration < this.#agent.loop.max_iterations; iteration++) {
      const reply = await this.#askModel();
      if (!reply) return { stop: "aborted" };
      const calls = reply.calls.map((call) => ({ id: call.id, name: call.name, arguments: call.arguments }));
      this.#messages.push({ role: "assistant", text: reply.text, calls });
      if (calls.length === 0) return { stop: "completed", text: reply.text };

      let stop;
      for (const call of calls) {
        const outcome = stop ? SKIPPED : await this.#handle(call, history, reply.now_ms);
        this.#messages.push({ role: "tool", id: call.id, text: outcome.text, status: outcome.status });
        stop ??= outcome.stop;
      }
      if (stop) return { stop };
    }
    return { stop: "max_iterations" };
  }

  /** Gives no reply if the policy gave up on the request. */
  async #askModel() {
    const { result } = await this.#attempt("model", {
      system: this.#system,
      messages: this.#messages,
      tools: [...this.#risks.keys()],
      model: this.#agent.preferredModel,
    });
    return result;
  }

  /** @returns {Promise<{status: string, text: string, stop?: string}>} */
  async #handle(call, history, now) {
    const { isLoop, isNew } = history.record(call, now);
    if (isLoop) return { ...SKIPPED, stop: "loop_detected" };
    if (!this.#risks.has(call.name)) return UNAVAILABLE;

    const isRisky = this.#risks.get(call.name) !== "low";
    const action = { name: call.name, arguments: call.arguments };
    if (!(await this.#mayExecute(action, isRisky))) return DENIED;

    const { result, failure, abort } = await this.#attempt("tool", action);
    if (failure !== undefined) return { status: "error", text: failure, stop: abort ? "aborted" : undefined };
    if (isRisky && isNew) history.keepOnlyNewest();
    return { status: "ok", text: result.output };
  }

  async #mayExecute(action, isRisky) {
    const mode = this.#agent.approval_mode;
    if (mode === "auto" || (mode === "safe_only" && !isRisky)) return true;
    const { result } = await this.#world("approve", action);
    return result?.approved === true;
  }

  #attempt(method, params) {
    return attempt(this.#world, this.#agent.loop.on_error, method, params);
  }
}
