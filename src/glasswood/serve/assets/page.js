"use strict";

const PAUSE_MS = 120;
const $ = (id) => document.getElementById(id);
const verdicts = new Map();
let projects = [];
let shown = { text: "", suggestions: [] };
let latest = 0;
let timer;

const current = () => projects[$("project").selectedIndex];
const say = (message) => ($("status").textContent = message);
const judged = (verdict) => [...verdicts].filter(([, given]) => given === verdict).map(([tag]) => tag);

function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

async function post(route, body, headers = {}) {
  const response = await fetch(`v1/projects/${encodeURIComponent(current().project_id)}/${route}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const answer = isJson && response.status !== 204 ? await response.json() : await response.text();
  if (!response.ok) throw new Error(answer.detail ?? answer);
  return answer;
}

async function refresh() {
  // Answers can arrive out of order, and only the newest may be drawn.
  const mine = ++latest;
  const text = $("text").value;
  try {
    const answer = await (current().columns ? post("explain", { row: typedRow() }) : post("reasons", { text }));
    if (mine === latest) (current().columns ? drawExplanation : drawSuggestions)({ text, ...answer });
  } catch (error) {
    if (mine !== latest) return;
    $("explanation").textContent = "";
    say(error.message);
  }
}

function refreshSoon() {
  clearTimeout(timer);
  say("");
  timer = setTimeout(refresh, PAUSE_MS);
}

function drawSuggestions(answer) {
  shown = answer;
  $("suggestions").replaceChildren(...answer.suggestions.map(suggestionItem));
  $("empty").hidden = answer.suggestions.length > 0;
  markUsualWords();
  drawVerdicts();
}

function suggestionItem(suggestion) {
  const strongest = [...suggestion.spans].sort((one, other) => other.weight - one.weight);
  const words = [...new Set(strongest.map((span) => span.text.toLowerCase()))].join(", ");
  const item = element(
    "li",
    { className: suggestion.chosen ? "chosen" : "" },
    element("span", { className: "tag" }, suggestion.tag),
    element("progress", { value: suggestion.score, ariaHidden: "true" }),
    element("span", { className: "score" }, `${Math.round(100 * suggestion.score)}%`),
    verdictButton(suggestion.tag, "accept", "Accept"),
    verdictButton(suggestion.tag, "reject", "Reject"),
    element("span", { className: "words note" }, words),
  );
  for (const event of ["mouseenter", "focusin"]) item.addEventListener(event, () => markWords([suggestion]));
  for (const event of ["mouseleave", "focusout"]) item.addEventListener(event, markUsualWords);
  return item;
}

function verdictButton(tag, verdict, label) {
  const button = element("button", { type: "button", className: verdict, value: tag, ariaLabel: `${label} ${tag}` }, label);
  button.addEventListener("click", () => {
    if (verdicts.get(tag) === verdict) verdicts.delete(tag);
    else verdicts.set(tag, verdict);
    drawVerdicts();
  });
  return button;
}

function drawVerdicts() {
  for (const button of $("suggestions").querySelectorAll("button")) {
    button.ariaPressed = String(verdicts.get(button.value) === button.className);
  }
  const lists = [["Accepted", judged("accept")], ["Rejected", judged("reject")]];
  $("accepted").textContent = lists.map(([name, tags]) => (tags.length ? `${name}: ${tags.join(", ")}. ` : "")).join("");
}

function markUsualWords() {
  const chosen = shown.suggestions.filter((one) => one.chosen);
  markWords(chosen.length ? chosen : shown.suggestions.slice(0, 1));
}

function markWords(suggestions) {
  const text = $("text").value;
  // Spans count code points, and those of a text that has since changed no longer fit.
  const signs = Array.from(text);
  const strengths = new Float32Array(signs.length);
  for (const { spans } of text.startsWith(shown.text) ? suggestions : []) {
    const most = Math.max(...spans.map((span) => span.weight));
    for (const { start, end, weight } of spans) {
      for (let at = start; at < end; at++) strengths[at] = Math.max(strengths[at], 0.25 + (0.55 * weight) / most);
    }
  }
  const pieces = document.createDocumentFragment();
  for (let start = 0, end = 1; start < signs.length; end++) {
    if (strengths[end] === strengths[start]) continue;
    const piece = element(strengths[start] ? "mark" : "span", {}, signs.slice(start, end).join(""));
    piece.style.setProperty("--strength", strengths[start]);
    pieces.append(piece);
    start = end;
  }
  $("marks").replaceChildren(pieces, "\n");
  $("marks").dir = $("text").matches(":dir(rtl)") ? "rtl" : "ltr";
  $("marks").scrollTop = $("text").scrollTop;
}

async function sendFeedback(event) {
  event.preventDefault();
  const another = $("another").value.trim();
  if (another) verdicts.set(another, "accept");
  $("send").disabled = true;
  try {
    const feedback = { text: $("text").value, accepted: judged("accept"), rejected: judged("reject") };
    await post("feedback", feedback, { Authorization: `Bearer ${$("token").value}` });
    verdicts.clear();
    $("another").value = "";
    await refresh();
    say("The feedback is stored, and the model has learned from it.");
  } catch (error) {
    say(error.message);
  }
  $("send").disabled = false;
}

function fieldFor(column, place) {
  const input = element("input", { type: column.kind === "date" ? "date" : "text", autocomplete: "off" });
  const choices = element("datalist", { id: `choices-${place}` }, ...column.categories.map((value) => element("option", { value })));
  input.setAttribute("list", choices.id);
  return element("label", {}, column.name, input, choices);
}

function typedRow() {
  const inputs = $("fields").querySelectorAll("input");
  return Object.fromEntries(current().columns.map((column, place) => [column.name, inputs[place].value.trim() || null]));
}

function drawExplanation(answer) {
  $("explanation").textContent = answer.text;
  say(answer.warnings.join(" "));
}

function showProject() {
  const project = current();
  verdicts.clear();
  $("description").textContent = project.description;
  $("tagger").hidden = Boolean(project.columns);
  $("table").hidden = !project.columns;
  $("teach").hidden = !project.learns;
  $("closed").hidden = project.learns;
  $("fields").replaceChildren(...(project.columns ?? []).map(fieldFor));
  say("");
  refresh();
}

$("project").addEventListener("change", showProject);
$("teach").addEventListener("submit", sendFeedback);
$("fields").addEventListener("input", refreshSoon);
$("fields").addEventListener("submit", (event) => event.preventDefault());
$("text").addEventListener("scroll", () => ($("marks").scrollTop = $("text").scrollTop));
$("text").addEventListener("input", (event) => {
  // Verdicts belong to one document, so they must not carry over to the next.
  if (!$("text").value || event.inputType === "insertFromPaste") verdicts.clear();
  markUsualWords();
  refreshSoon();
});

fetch("v1/projects")
  .then((response) => response.json())
  .then((answer) => {
    projects = answer.projects;
    $("project").replaceChildren(...projects.map((project) => element("option", {}, project.name)));
    showProject();
  })
  .catch((error) => say(error.message));
