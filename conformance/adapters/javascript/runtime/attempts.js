/** Applies an agent's `on_error` policy to a tool call or a model request. */

const RETRY_ATTEMPTS = 3;

/**
 * Makes attempts until one succeeds or the policy gives up.
 *
 * @param {import("./conversation.js").World} world
 * @param {"retry" | "abort" | "ask"} policy
 * @param {"tool" | "model"} method
 * @returns {Promise<{result?: any, failure?: string, abort?: boolean}>} the last attempt's outcome
 */
export async function attempt(world, policy, method, params) {
  for (let attempts = 1; ; attempts++) {
    const { result, failure } = await world(method, params);
    if (failure === undefined) return { result };
    const question = method === "tool" ? { ...params, message: failure } : { message: failure };
    const choice = await choose(world, policy, attempts, question);
    if (choice !== "retry") return { failure, abort: choice !== "skip" };
  }
}

async function choose(world, policy, attempts, question) {
  if (policy === "abort") return "abort";
  if (policy === "retry") return attempts < RETRY_ATTEMPTS ? "retry" : "skip";
  const { result } = await world("ask_error", question);
  return result?.choice ?? "abort";
}
