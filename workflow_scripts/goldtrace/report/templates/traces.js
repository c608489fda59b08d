// The step-by-step view of a run. A log's text is untrusted, like a query's.

const noteOf = (text, className = "note") => text ? [element("p", className, text)] : [];

function stepOf([tokens, total, readsGold, action, input, reason, output, gold, remarks], at, unit) {
  const count = element("small", "", `+${grouped(tokens)} = ${grouped(total)} ${unit}`);
  const call = element("summary", "", count, `${at + 1}. `, element("b", "", action), " ", element("code", "", input));
  return element("li", readsGold ? "reads" : gold ? "shows" : "",
    element("details", "", call, ...noteOf(reason), element("pre", "", output || (tokens ? "(output left out after the first read of gold)" : "(no output)"))),
    ...noteOf(gold && `Gold: ${gold}`, "shown"), ...noteOf(remarks));
}

function runOf(traces, unit, task, run, arm) {
  const cut = [run.more && `${grouped(run.more)} more steps`, run.repeats > 1 && `all ${run.repeats} repeats`, "longer texts"];
  return element("details", "run",
    element("summary", "", element("b", "", traces.labels[arm]), " ", element("span", "", run.said)),
    element("ol", "steps", ...run.steps.map((step, at) => stepOf(step, at, unit))),
    ...noteOf(`For ${cut.filter(Boolean).join(", ")}: goldtrace inspect ${task.id} --arm ${traces.arms[arm]} --json`));
}

/** A function from a task to the nodes of its runs, for the track whose ids begin with `prefix`. */
function stepsView(prefix, unit) {
  if (!byId(`${prefix}trace-data`)) return () => [];
  let traces, runsByTask;
  return (task) => {
    traces ??= embedded(`${prefix}trace-data`);  // only now, so that the page opens faster
    runsByTask ??= new Map(traces.tasks);
    const runs = runsByTask.get(task.id)?.flatMap((run, arm) => run ? [runOf(traces, unit, task, run, arm)] : []);
    const absent = `Left out to keep this page small. To see them: goldtrace inspect ${task.id} --arm NAME`;
    return [element("h4", "", "Steps"), ...runs ?? noteOf(absent)];
  };
}
