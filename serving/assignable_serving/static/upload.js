"use strict";

const element = (id) => document.getElementById(id);
const fieldsIn = (id) => [...element(id).querySelectorAll("input, select, textarea")].map((field) => field.id);
const BASELINE_OPTIONS = ["baseline_rows", ...fieldsIn("meanings"), ...fieldsIn("options")];
const HISTORY_OPTIONS = [...fieldsIn("meanings"), ...fieldsIn("staging")];
const READER_OPTIONS = fieldsIn("reading");
const REPORT_OPTIONS = [...fieldsIn("limits"), ...fieldsIn("heading")];
let latestRequest = 0;

function showProblem(message) {
  element("problem").textContent = message;
  element("problem").hidden = !message;
  // A message about an ambiguous file names the option that settles it, as the command spells it.
  if (READER_OPTIONS.some((id) => message.includes(`--${id.replace("_", "-")}`))) element("reading").open = true;
}

async function ask(url, options = {}) {
  const token = element("token").value.trim();
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(url, { ...options, headers }).catch(() => {
    throw new Error("The service did not answer, or the file changed since you chose it. Choose it again.");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    element("token-field").hidden = false;
    throw new Error("Enter this service's access token.");
  }
  const answer = await response.json().catch(() => ({ error: `The service answered ${response.status}.` }));
  throw new Error(answer.error);
}

async function describeModel() {
  const { variables } = await (await ask("model")).json();
  const more = variables.length > 8 ? ` and ${variables.length - 8} more` : "";
  element("model").textContent = `It watches ${variables.slice(0, 8).join(", ")}${more}.`;
}

function reportUrl(file) {
  const query = new URLSearchParams({ name: file.name });
  const [own, history] = [element("own").checked, element("history").checked];
  if (history) query.set("review", "true");
  for (const id of [...(own ? BASELINE_OPTIONS : history ? HISTORY_OPTIONS : []), ...READER_OPTIONS, ...REPORT_OPTIONS]) {
    const value = element(id).value.trim();
    if (id === "baseline_rows" && element("baseline_each").value.trim()) continue;
    // A table that was pasted from a spreadsheet may begin or end with an empty cell.
    if (value) query.set(id, id === "specs" ? element(id).value : value);
    else if (id === "baseline_rows") throw new Error("Say how many rows are the baseline.");
  }
  return `report?${query}`;
}

function showReport(html, file) {
  const link = element("download");
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  link.download = `${file.name.replace(/\.[^.]*$/, "")}-report.html`;
  element("result").hidden = false;
  // As a blob, unlike srcdoc, the report has an address of its own for its links to incidents.
  element("report").src = link.href;
}

function setBusy(busy) {
  element("submit").disabled = busy;
  element("submit").textContent = busy ? "Diagnosing…" : "Diagnose";
}

async function diagnose() {
  const [file] = element("file").files;
  if (!file) return showProblem("Choose a file first.");
  const request = ++latestRequest;
  element("chosen").textContent = file.name;
  element("result").hidden = true;
  showProblem("");
  setBusy(true);
  try {
    const html = await (await ask(reportUrl(file), { method: "POST", body: file })).text();
    if (request === latestRequest) showReport(html, file);
  } catch (error) {
    if (request === latestRequest) showProblem(error.message);
  }
  if (request === latestRequest) setBusy(false);
}

function showOptions() {
  element("meanings").hidden = element("champion").checked;
  element("options").hidden = !element("own").checked;
  element("staging").hidden = !element("history").checked;
}

element("report").addEventListener("load", ({ target: frame }) => {
  const page = frame.contentDocument.documentElement;
  new ResizeObserver(() => (frame.style.height = `${page.offsetHeight + 4}px`)).observe(page);
  element("result").scrollIntoView({ behavior: "smooth" });
});
element("form").addEventListener("submit", (event) => {
  event.preventDefault();
  diagnose();
});
element("form").addEventListener("change", showOptions);
element("file").addEventListener("change", diagnose);
element("baseline_rows").addEventListener("input", () => {
  element("own").checked = true;
  showOptions();
});
element("token").addEventListener("change", () => describeModel().catch((error) => showProblem(error.message)));

// The whole window takes a drop: a near miss would otherwise make the browser leave the page.
for (const name of ["dragover", "dragleave", "drop"]) {
  window.addEventListener(name, (event) => {
    event.preventDefault();
    element("drop").classList.toggle("over", name === "dragover");
    if (name === "drop" && event.dataTransfer.files.length) {
      element("file").files = event.dataTransfer.files;
      diagnose();
    }
  });
}

showOptions();
describeModel().catch(() => {}); // A missing token shows its field; any other fault shows on upload.
