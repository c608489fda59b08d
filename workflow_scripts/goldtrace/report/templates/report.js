"use strict";
// Queries and paths are untrusted: they reach the page only as text nodes, never as markup.

const PAGE_SIZE = 15;
const LEAKS = { "leak_path=true": "names a gold file", "leak_path=false": "names no gold file" };

const grouped = (count) => count.toLocaleString("en-US");
const byId = (id) => document.getElementById(id);
const embedded = (id) => JSON.parse(byId(id).textContent);
const stratumLabel = (stratum) => LEAKS[stratum] ?? stratum.slice(stratum.indexOf("=") + 1);
const section = (title, items) => items.length ? [element("h4", "", title), element("ul", "", ...items)] : [];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function showMetric(own, arms, metric) {
  own("metric-meaning").textContent = metric.meaning;
  own("metric-base").textContent = metric.base;
  own("strata").querySelectorAll("thead small").forEach((mark, arm) => {
    mark.textContent = arms[arm] === metric.base ? "baseline" : "";
  });
  for (const row of own("strata").querySelectorAll("tr[data-row]")) {
    const figures = metric.rows[row.dataset.row];
    row.cells[1].textContent = figures.n;
    figures.cells.forEach(([mean, delta, style, tip], at) => {
      row.cells[at + 2].replaceChildren(element("span", "", mean), element("small", style, delta));
      row.cells[at + 2].title = tip;
    });
  }
}

/** Adds a menu of [label, test] choices, and returns a test for whatever is chosen. */
function addMenu(prefix, name, anything, choices) {
  const menu = element("select", "", ...[anything, ...choices.map(([label]) => label)].map((label) => new Option(label)));
  menu.id = `${prefix}filter-${name}`;
  menu.setAttribute("aria-label", `Filter by ${name}`);
  byId(`${prefix}filters`).append(menu);
  return (task) => !menu.selectedIndex || choices[menu.selectedIndex - 1][1](task);
}

function addFilters(prefix, tasks, view) {
  const strata = [...new Set(tasks.flatMap((task) => task.strata))].sort();
  const tests = Object.entries(view.facets).flatMap(([facet, anything]) => {
    const choices = strata.filter((stratum) => stratum.startsWith(`${facet}=`))
      .map((stratum) => [stratumLabel(stratum), (task) => task.strata.includes(stratum)]);
    return choices.length > (facet === "tag" ? 0 : 1) ? [addMenu(prefix, facet, anything, choices)] : [];
  });
  const search = byId(`${prefix}search`);
  const typed = () => search.value.toLowerCase().split(/\s+/).filter(Boolean);
  let words = typed();
  search.addEventListener("input", () => { words = typed(); });
  function matchesSearch(task) {
    if (!words.length) return true;
    task.text ??= [task.id, task.query, ...view.texts(task)].join("\n").toLowerCase();
    return words.every((word) => task.text.includes(word));
  }
  return [...tests, addMenu(prefix, "outcome", "Any outcome", view.outcomes), matchesSearch];
}

function rowOf(task, arms, view) {
  const chips = arms.map((name, arm) => {
    const [result, isBest] = view.chipOf(task, arm);
    return element("span", isBest ? "first" : "", `${name} `, element("b", "", String(result)));
  });
  const label = element("span", "label", task.strata.slice(0, 2).map(stratumLabel).join(" · "));
  const title = task.query.split("\n", 1)[0].slice(0, 200) || task.id;
  const row = element("details", "task", element("summary", "", title, element("span", "chips", label, ...chips)));
  row.addEventListener("toggle", () => row.append(view.detailOf(task)), { once: true });
  return row;
}

/** Starts the breakdown and the browser whose ids begin with `prefix`. `view` has what differs between tracks. */
function showTrack(prefix, { arms, tasks }, view) {
  const own = (id) => byId(prefix + id);
  const filters = addFilters(prefix, tasks, view);
  const list = own("task-list");
  let matching = [];

  function showMore() {
    const shown = list.children.length;
    list.append(...matching.slice(shown, shown + PAGE_SIZE).map((task) => rowOf(task, arms, view)));
    own("more").hidden = list.children.length === matching.length;
  }

  function applyFilters() {
    matching = tasks.filter((task) => filters.every((passes) => passes(task)));
    own("count").textContent = `${grouped(matching.length)} of ${grouped(tasks.length)} ${view.caption}`;
    list.replaceChildren();
    showMore();
  }

  const metrics = embedded(`${prefix}breakdown-data`);
  own("metric")?.addEventListener("change", (event) => showMetric(own, arms, metrics[event.target.value]));
  own("filters").addEventListener("input", applyFilters);
  own("more").addEventListener("click", showMore);
  applyFilters();
}
