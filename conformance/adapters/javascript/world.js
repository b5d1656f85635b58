/** The suite as a runtime's model, tools and user. */

import { RpcError } from "./wire.js";

/**
 * @param {import("./wire.js").Request} request
 * @returns {import("./runtime/conversation.js").World}
 */
export function worldBehind(request) {
  return async (method, params) => {
    try {
      return { result: await request(method, params) };
    } catch (error) {
      if (error instanceof RpcError) return { failure: error.message };
      throw error;
    }
  };
}
