// Nothing is shrunk to fit. What a slide has no room for moves to the next, measured in this browser's fonts.

const overflows = (body) => body.scrollHeight > body.clientHeight + 1;

// Return the element whose children are a block's lines, rows or items, if it can be divided.
function partsOf(block) {
  if (block.matches(".lines, ul, ol")) return block;
  return block.matches("table") && !block.querySelector("[rowspan]") ? block.tBodies[0] : null;
}

// Move the end of `block` into a copy of it, until the slide fits.
function divide(block, body) {
  const rest = block.cloneNode(true);
  const [from, to] = [partsOf(block), partsOf(rest)];
  const isLines = block.matches(".lines");
  to.replaceChildren();
  const move = () => to.prepend(from.lastElementChild);
  while (from.children.length > 1 && (overflows(body) || to.children.length < (isLines ? 4 : 2))) move();
  // Code reads best when it is cut at a blank line.
  const blank = [...from.children].findLastIndex((line) => !line.textContent.trim());
  if (isLines && blank >= from.children.length / 2) {
    while (from.children.length > blank + 1) move();
    from.lastElementChild.remove();
  }
  if (rest.matches("ol")) rest.start = block.start + from.children.length;
  return rest;
}

function carryOver(slide) {
  const body = slide.querySelector(".body");
  const carried = [];
  while (overflows(body) && body.children.length > 1) {
    carried.unshift(body.lastElementChild);
    body.lastElementChild.remove();
  }
  if (overflows(body) && partsOf(body.firstElementChild)) carried.unshift(divide(body.firstElementChild, body));
  if (!carried.length) return;
  const next = slide.cloneNode(true);
  next.querySelector(".body").replaceChildren(...carried);
  slide.after(next);
  carryOver(next);
}

// A tall figure fits a slide only with small labels, so closer views follow, from the top down.
function addCloserViews(slide) {
  const figure = slide.querySelector(".body > img:only-child");
  const tallness = figure?.naturalHeight / figure?.naturalWidth;
  if (slide.matches(".title") || !(tallness > 0.75)) return;
  const views = Math.ceil((tallness * figure.clientWidth) / figure.clientHeight);
  for (let view = views - 1; view >= 0; view--) {
    const closer = slide.cloneNode(true);
    const place = { objectFit: "cover", objectPosition: `50% ${(100 * view) / (views - 1)}%` };
    Object.assign(closer.querySelector("img").style, place);
    slide.after(closer);
  }
}

async function start() {
  await MathJax.startup.defaultPageReady();
  const slides = document.querySelector(".slides");
  slides.classList.add("measuring");
  [...slides.children].forEach(carryOver);
  [...slides.children].forEach(addCloserViews);
  slides.classList.remove("measuring");
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0.02,
    maxScale: 5,
    center: false,
    display: "flex",
    controls: false,
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    scrollActivationWidth: null,
    plugins: [RevealNotes],
  });
}

window.MathJax = {
  tex: { inlineMath: [["$", "$"]] },
  options: { enableMenu: false, enableAssistiveMml: false, ignoreHtmlClass: "lines" },
  startup: { pageReady: start },
};
