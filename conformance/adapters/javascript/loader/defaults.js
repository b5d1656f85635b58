/** Makes the canonical agent from the stated fields (CONFIG-20). */
export function withDefaults(stated) {
  return {
    agent_type: "task_oriented",
    approval_mode: "safe_only",
    ...stated,
    loop: {
      max_iterations: 50,
      maxCallHistory: 100,
      loopThreshold: 3,
      loopTimeWindowMs: 60_000,
      on_error: "ask",
      hooks: [],
      ...stated.loop,
    },
  };
}
