// Runs in the page, and returns each text that a reader cannot see whole without scrolling sideways.
// The heat map is meant to scroll both ways, and a frame of the flame graph is as wide as its share.
export function cutOffTexts() {
  const SLACK = 1.5;
  const found = new Set();

  function isCut(node) {
    const range = document.createRange();
    range.selectNodeContents(node);
    const rects = [...range.getClientRects()].filter(({ width, height }) => width > 0 && height > 0);
    let scrollsDown = false;
    for (let around = node.parentElement; around !== document.documentElement; around = around.parentElement) {
      if (around.id === "heat") return false;
      const { overflowX, overflowY, contain } = getComputedStyle(around);
      if (overflowX === "visible" && !/paint|content|strict/.test(contain) && around !== document.body) continue;
      scrollsDown ||= overflowY === "auto";
      const box = around.getBoundingClientRect();
      const sticksOut = ({ left, right, top, bottom }) => left < box.left - SLACK || right > box.right + SLACK ||
        (!scrollsDown && (top < box.top - SLACK || bottom > box.bottom + SLACK));
      if (rects.some(sticksOut)) return true;
    }
    return false;
  }

  const isShown = (element) => element.checkVisibility({ checkVisibilityCSS: true });
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node.data.trim() && !node.parentElement.closest(".frame, select") && isShown(node.parentElement) && isCut(node)) found.add(node.data);
  }
  const ruler = document.createElement("canvas").getContext("2d");
  for (const menu of [...document.querySelectorAll("select")].filter(isShown)) {
    ruler.font = getComputedStyle(menu).font;
    const text = menu.selectedOptions[0]?.text ?? "";
    if (ruler.measureText(text).width > menu.clientWidth - 16) found.add(text);
  }
  return [...found];
}
