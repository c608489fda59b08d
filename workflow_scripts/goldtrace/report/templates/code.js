// The browser's view of a task on code.

const data = embedded("task-data");
const baseline = data.arms.indexOf(data.baseline);
const codeSteps = globalThis.stepsView?.("", "tokens") ?? (() => []);
const firstRank = (task, arm) => Math.min(...task.arms[arm][1].filter(Boolean));
const pathOf = (number, isGold) => element("span", isGold ? "path gold" : "path", data.paths[number]);

function outcomeFilters() {
  const arms = data.arms.map((_, arm) => arm);
  return [
    ...arms.filter((arm) => arm !== baseline).flatMap((arm) => [
      [`${data.arms[arm]} sooner than ${data.baseline}`, (task) => firstRank(task, arm) < firstRank(task, baseline)],
      [`${data.arms[arm]} later than ${data.baseline}`, (task) => firstRank(task, arm) > firstRank(task, baseline)],
    ]),
    ["no arm has gold in its top 20", (task) => task.gold.length && arms.every((arm) => firstRank(task, arm) > 20)],
    ["an arm failed", (task) => task.arms.some((answer) => answer[2].startsWith("failed"))],
  ];
}

function answerOf(task, arm) {
  const [top, ranks, problem] = task.arms[arm];
  const found = ranks.filter(Boolean).sort((a, b) => a - b);
  const missed = ranks.length - found.length;
  const said = [found.length && `gold at ${found.join(", ")}`, missed && `${missed} missed`].filter(Boolean).join("; ");
  const files = top.map((path) => element("li", "", pathOf(path, task.gold.some(([gold]) => gold === path))));
  return element("div", "", element("h4", "", `${data.arms[arm]} `, element("span", "", problem || said)), element("ol", "", ...files));
}

function detailOf(task) {
  return element("div", "detail",
    element("h4", "", "Query"), element("pre", "", task.query),
    ...section("Given", task.given.map((path) => element("li", "", pathOf(path, false)))),
    ...section("Gold", task.gold.map(([path, places]) => element("li", "", pathOf(path, true), " ", element("span", "note", places)))),
    element("div", "answers", ...data.arms.map((_, arm) => answerOf(task, arm))),
    ...codeSteps(task),
    element("p", "note", `Task ${task.id}, on ${task.base}. ${task.strata.slice(2).map(stratumLabel).join(", ")}.`));
}

function chipOf(task, arm) {
  const rank = firstRank(task, arm);
  const result = task.arms[arm][2].split(":")[0] || (rank < Infinity ? rank : task.gold.length ? "missed" : "answered");
  return [result, rank === 1];
}

showTrack("", data, {
  facets: {
    kind: "Any kind", repo: "Any repository", language: "Any language",
    split: "Any split", leak_path: "Any query", tag: "Any tag",
  },
  outcomes: outcomeFilters(),
  texts: (task) => task.gold.map(([path]) => data.paths[path]),
  caption: "tasks, newest first. Each arm's number is the rank of its first gold file. Open a task for its query, gold and top files.",
  chipOf,
  detailOf,
});
