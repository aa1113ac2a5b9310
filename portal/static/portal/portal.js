// The little behaviour that htmx and Unfold don't give. Each piece is switched on by a data attribute.
"use strict";

document.addEventListener("click", async (event) => {
  const copy = event.target.closest("[data-copy]");
  if (copy) {
    const source = document.querySelector(copy.dataset.copy);
    window.getSelection().selectAllChildren(source);
    // Pages that are served without TLS from another machine have no clipboard API.
    if (navigator.clipboard) await navigator.clipboard.writeText(source.textContent);
    else document.execCommand("copy");
    const label = copy.textContent;
    copy.textContent = copy.dataset.done;
    setTimeout(() => (copy.textContent = label), 1500);
  }
  const name = event.target.closest("[data-assigns] button");
  if (name) {
    const lines = document.querySelector(name.parentElement.dataset.assigns);
    lines.value = `${lines.value.trimEnd()}\n${name.textContent} `.trimStart();
    lines.focus();
  }
  const suggestion = event.target.closest("[data-suggests] button");
  if (suggestion) {
    const list = suggestion.parentElement.dataset;
    const input = document.querySelector(list.suggests);
    const kept = "many" in list ? input.value.split(/[,，;；]/).map((each) => each.trim()).filter(Boolean) : [];
    input.value = [...new Set([...kept, suggestion.textContent])].join(", ");
  }
  const all = event.target.closest("[data-select-all]");
  if (all) all.form.querySelectorAll(`[name=${all.dataset.selectAll}]`).forEach((box) => (box.checked = all.checked));
});

document.addEventListener("change", (event) => {
  const field = event.target;
  if (field.matches("[data-reloads]")) {
    const typed = new URLSearchParams(new FormData(field.form));
    for (const each of field.form.querySelectorAll("[name=csrfmiddlewaretoken], [type=file]")) typed.delete(each.name);
    location.search = typed;
  }
  if (field.matches("[data-most]")) {
    const large = [...field.files].find((file) => file.size > field.dataset.most);
    field.setCustomValidity(large ? field.dataset.tooLarge.replace("%(name)s", () => large.name) : "");
    field.reportValidity();
  }
  if (field.matches("[data-shows]")) {
    for (const pane of field.form.querySelectorAll("[data-pane]")) pane.hidden = pane.dataset.pane !== field.value;
  }
});

// Unfold's shortcuts act on bare letters, even in a drop-down list, and one of them leaves the page. Only "/" stays.
document.addEventListener("keydown", (event) => /^[^/]$/.test(event.key) && event.stopPropagation());

// The navigation stands beside the page, or on a narrow screen opens over it.
document.addEventListener("alpine:init", () => Alpine.store("menu", { beside: true, over: false }));

// The navigation shows where one is. On a phone it comes before its button, so opening it takes the focus there.
document.addEventListener("alpine:initialized", () => {
  const [list, here] = [".tm-nav-scroll", ".tm-nav [aria-current=page]"].map((each) => document.querySelector(each));
  if (here) list.scrollTop = here.getBoundingClientRect().bottom + 12 - list.getBoundingClientRect().bottom;
});
document.addEventListener("click", (event) => {
  if (event.target.closest("[data-opens-menu]")) setTimeout(() => document.querySelector(".tm-brand a").focus());
});

// Some of Unfold's controls, such as a list's filters, answer only to a mouse.
document.addEventListener("alpine:initialized", () => {
  for (const control of document.querySelectorAll("#main a:not([href])[x-on\\:click]")) {
    Object.assign(control, { tabIndex: 0, role: "button" });
    control.addEventListener("keydown", (event) => event.key === "Enter" && control.click());
  }
});

// A slow answer shows as busy, and a second click sends nothing.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-once]")) return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});
window.addEventListener("pageshow", () => document.querySelectorAll("[data-once]").forEach((f) => (f.ariaBusy = null)));

// A page that follows changes keeps what it shows when it has lost the server, and says so. A search or a tail stops.
function noteContact(event, ok) {
  const banner = document.getElementById("offline");
  if (banner) banner.hidden = ok;
  if (!ok) event.detail.ctx?.sourceElement.closest("[data-records]")?.classList.add("stopped");
}
document.addEventListener("htmx:error", (event) => noteContact(event, false));
document.addEventListener("htmx:after:request", (event) => {
  const { ok, url } = event.detail.ctx.response.raw;
  const signedOut = new URL(url).pathname === "/login/";
  if (signedOut || !ok) event.preventDefault();
  if (signedOut) location.reload();
  noteContact(event, ok);
});

// A search or a tail goes on by itself until it is stopped.
document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-stop], [data-resume]");
  const list = button?.closest("[data-records]");
  if (list) htmx.trigger(button.closest("[data-more]"), list.classList.toggle("stopped") ? "htmx:abort" : "resume");
});
document.addEventListener("htmx:before:request", (event) => {
  const source = event.detail.ctx.sourceElement; // a request that waited for another may come from what that replaced
  if (!source.isConnected || source.matches(".stopped > [data-more]")) event.preventDefault();
  for (const old of [...document.querySelectorAll(".tail > .tm-record")].slice(0, -500)) old.remove();
});

// Line charts, from the JSON in the script element that a canvas names.
htmx.onLoad((root) => {
  for (const canvas of root.querySelectorAll("canvas[data-chart]")) {
    const { labels, lines } = JSON.parse(document.getElementById(canvas.dataset.chart).textContent);
    const datasets = lines.map(([label, data], index) => {
      const colour = ["#2563eb", "#ea580c"][index];
      return { label, data, borderColor: colour, backgroundColor: colour, borderWidth: 2, pointRadius: data.length < 30 ? 2 : 0 };
    });
    const [ticks, grid] = [{ color: getComputedStyle(canvas).color, maxTicksLimit: 6, maxRotation: 0 }, { color: "#8883" }];
    const options = {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { labels: { color: ticks.color, boxHeight: 2 } } },
      scales: { x: { ticks, grid }, y: { ticks, grid, beginAtZero: true } },
    };
    new Chart(canvas, { type: "line", data: { labels, datasets }, options });
  }
});
