// What the theme leaves undone: printing, phones, saving from a folder, and the keyboard.

// Paper has no dark theme, and nothing on it can be unfolded.
let beforePrinting;
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll(".bd-article details:not([class]):not([open])")];
  beforePrinting ??= { folded, theme: document.documentElement.dataset.theme };
  folded.forEach((answer) => (answer.open = true));
  document.documentElement.dataset.theme = "light";
});
addEventListener("afterprint", () => {
  if (!beforePrinting) return;
  beforePrinting.folded.forEach((answer) => (answer.open = false));
  document.documentElement.dataset.theme = beforePrinting.theme;
  beforePrinting = undefined;
});

// A page in a folder may not fetch or download a file, but it may load a script that holds one.
function saveSource(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
}

function saveSourcesAsFiles() {
  for (const button of document.querySelectorAll("a.btn-download-source-button")) {
    button.download = "";
    if (location.protocol !== "file:") continue;
    button.addEventListener("click", (event) => {
      event.preventDefault();
      document.head.append(Object.assign(document.createElement("script"), { src: `${button.href}.js` }));
    });
  }
}

function closeDrawersOnATap() {
  document.addEventListener("click", (event) => {
    const link = event.target.closest("dialog[open] a[href]");
    link?.closest("dialog").close();
  });
}

// A row may have several labels, some spanning other rows, so each is held where it now stands.
function pinRowLabels(table) {
  const headings = [...table.querySelectorAll("th")];
  headings.forEach((cell) => cell.classList.remove("pinned"));
  const [edge, places] = [table.querySelector("td").offsetLeft, headings.map((cell) => cell.offsetLeft)];
  headings.forEach((cell, index) => {
    cell.classList.toggle("pinned", places[index] < edge);
    cell.style.setProperty("--left", `${places[index]}px`);
  });
}

// Phones hide their scroll bars, so say in words what is wider than the screen.
function sayWhatScrolls() {
  const watcher = new ResizeObserver((changes) => {
    for (const box of new Set(changes.map(({ target }) => target.closest("[data-may-scroll]")))) {
      const wide = box.scrollWidth > box.clientWidth + 4;
      const hint = box.nextElementSibling?.matches(".scroll-hint") && box.nextElementSibling;
      if (wide) box.querySelectorAll("table.dataframe").forEach(pinRowLabels);
      if (wide && !hint) {
        box.tabIndex = 0;
        box.insertAdjacentHTML("afterend", '<div class="scroll-hint">Scroll sideways for the rest →</div>');
      } else if (!wide && hint) hint.remove();
    }
  });
  const boxes = "div.math, .output.text_html, .pst-scrollable-table-container, .cell_output pre";
  for (const box of document.querySelectorAll(`.bd-article :is(${boxes})`)) {
    box.dataset.mayScroll = "";
    [box, ...box.children].forEach((element) => watcher.observe(element));
  }
}

// Plotly draws its menu as a picture, which no key can reach.
function giveSurfacesARealMenu() {
  for (const plot of document.querySelectorAll(".js-plotly-plot")) {
    const choices = plot.layout.updatemenus?.[0].buttons;
    if (!choices) continue;
    const [label, menu] = ["label", "select"].map((tag) => document.createElement(tag));
    menu.append(...choices.map((choice) => new Option(choice.label)));
    menu.addEventListener("change", () => Plotly.update(plot, ...choices[menu.selectedIndex].args));
    label.className = "surface-menu";
    label.append("Model ", menu);
    plot.closest("[role=figure]").before(label);
    Plotly.relayout(plot, { updatemenus: [] });
  }
}

addEventListener("DOMContentLoaded", () => {
  saveSourcesAsFiles();
  closeDrawersOnATap();
  giveSurfacesARealMenu();
});
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  sayWhatScrolls();
});
