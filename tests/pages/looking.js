// What a person would notice on a page. Browser.look runs these in it.

const all = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
const named = (element) => `${element.tagName.toLowerCase()}#${element.id} ${element.textContent.trim().slice(0, 40)}`;
const CONTROLS = "a[href], button:enabled, select:enabled, input:enabled, summary, [tabindex='0']";

function flaws() {
  const closed = [...document.querySelectorAll("details:not([open])")];
  for (const fold of closed) fold.open = true;
  const root = document.documentElement;
  const found = root.scrollWidth > root.clientWidth ? [`the page is ${root.scrollWidth} px wide`] : [];
  for (const element of all("body :not(.scroll *, option)")) {
    const box = element.getBoundingClientRect();
    const frame = element.parentElement.closest(".card, body").getBoundingClientRect();
    if (box.width && (box.left < frame.left - 1 || box.right > frame.right + 1)) found.push(`sticks out: ${named(element)}`);
    const hides = !element.matches("svg, svg *, select, input") && getComputedStyle(element).overflowX === "hidden";
    if (hides && element.scrollWidth > element.clientWidth + 1) found.push(`cut off: ${named(element)}`);
  }
  for (const text of all("svg text + text")) {
    const [one, other] = [text, text.previousElementSibling].map((each) => each.getBoundingClientRect());
    const meet = one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
    if (meet) found.push(`overlaps: ${named(text)}`);
  }
  for (const fold of closed) fold.open = false;
  return found;
}

// Returns how often to press Tab. A group of radio buttons is one stop.
function watchFocus() {
  const stop = (element) => (element.type === "radio" ? element.name : element);
  const reached = (window.reached = new Set());
  addEventListener("focusin", ({ target }) => getComputedStyle(target).outlineStyle !== "none" && reached.add(stop(target)));
  document.body.tabIndex = -1;
  document.body.focus();
  return new Set(all(CONTROLS).map(stop)).size;
}

function missedByKeyboard() {
  const hasName = (control) => control.ariaLabel || control.labels?.length || (!control.options && control.textContent.trim());
  const isReached = (control) => window.reached.has(control.type === "radio" ? control.name : control);
  return all(CONTROLS).filter((control) => !hasName(control) || !isReached(control)).map(named);
}

// The given parts of an element's text, in the order in which they stand from left to right.
function fromTheLeft(selector, parts) {
  const element = all(selector).find((each) => parts.every((part) => each.textContent.includes(part)));
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const lefts = {};
  while (walker.nextNode()) {
    for (const part of parts) {
      const start = walker.currentNode.data.indexOf(part);
      if (start < 0) continue;
      const range = new Range();
      range.setStart(walker.currentNode, start);
      range.setEnd(walker.currentNode, start + part.length);
      lefts[part] ??= range.getBoundingClientRect().left;
    }
  }
  return Object.keys(lefts).sort((one, other) => lefts[one] - lefts[other]);
}

function isOnScreen(selector) {
  const { top, bottom } = all(selector)[0].getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight;
}
