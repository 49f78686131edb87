// The flame graph, with callers above their callees. state.zoom is the frame that fills its width.

const NARROWEST_FRAME = 0.001;  // of that width

// The tool lists the largest frames first, so each frame's callees are laid out from large to small.
const framesOf = memoised((chosen) => {
  const frames = [];
  for (const [callerAt, at, share, own] of chosen.frames) {
    const caller = frames[callerAt];
    const last = caller?.callees.at(-1);
    const frame = {
      index: frames.length, caller, callees: [], one: chosen.functions[at], share, own,
      depth: caller ? caller.depth + 1 : 0, left: last ? last.left + last.share : caller?.left ?? 0,
    };
    caller?.callees.push(frame);
    frames.push(frame);
  }
  return frames;
});

function frameWords({ one, share, own }) {
  const event = profile().events[0].name;
  if (!one) return `All samples of ${event}. A click or Enter zooms in, and a second one opens the code.`;
  return `${percent(share)} of ${event}, ${percent(own)} in itself${one.limit ? `, limited by ${limitWords(one)}` : ""}: ${one.name} (${one.object})`;
}

function flameView() {
  const frames = framesOf(profile());
  if (frames.length === 0) return pageView("", profileChoices(), emptyNotice("This profile has no call tree."));
  const zoomed = frames[state.zoom || 0];
  const inSight = [zoomed];
  for (const frame of inSight) inSight.push(...frame.callees.filter(({ share }) => share >= NARROWEST_FRAME * zoomed.share));
  for (let frame = zoomed.caller; frame; frame = frame.caller) inSight.push(frame);
  const found = new Set(state.q.trim() ? foundFunctions() : profile().functions);
  const opening = ({ one }) => (one ? { ...NOTHING_OPEN, function: one.key } : null);
  const activation = (frame) => (frame === zoomed ? opening(frame) ?? {} : { zoom: String(frame.index) });
  let cursor = zoomed;

  const nodes = new Map(inSight.map((frame) => {
    const isCaller = frame.depth < zoomed.depth;
    const [left, width] = isCaller ? [0, 1] : [(frame.left - zoomed.left) / zoomed.share, frame.share / zoomed.share];
    const kinds = ["frame limit", frame.one ? limitOf(frame.one) : "unknown", isCaller && "caller", frame.one && !found.has(frame.one) && "unmatched"];
    return [frame, el("div", {
      class: kinds.filter(isPresent).join(" "), role: "button", tabindex: -1, title: frameWords(frame), "aria-label": frameWords(frame),
      style: `--left: ${left}; --width: ${width}; --at: ${frame.depth}`,
      click: () => go(activation(frame)), pointerenter: () => setStatus(frameWords(frame)),
    }, frame.one?.name ?? "all")];
  }));
  const depth = Math.max(...inSight.map((frame) => frame.depth));
  const scroller = el("div", { class: "scroll page", tabindex: -1 }, el("div", { id: "flame", style: `--rows: ${depth + 1}` }, [...nodes.values()]));
  const bar = el("div", { class: "bar" }, profileChoices(), zoomed.one ? [
    link("Zoom out", { zoom: "" }, { class: "choice", id: "zoom-out" }),
    link("Open its code", opening(zoomed), { class: "choice", id: "open-code" })] : faint(profile().sampled));

  function follow() {
    for (const [frame, node] of nodes) {
      node.tabIndex = frame === cursor ? 0 : -1;
      node.classList.toggle("open", frame.one?.key === state.function);
    }
  }

  return {
    nodes: [bar, scroller], status: frameWords(zoomed), legend: limitLegend(), scroller, follow,
    focus() {
      follow();
      nodes.get(cursor).focus();
      setStatus(frameWords(cursor));
    },
    move(key) {
      if (key === null) return activation(cursor);
      const row = inSight.filter((frame) => frame.depth === cursor.depth);
      const next = {
        PageUp: zoomed, ArrowUp: cursor.caller, ArrowDown: cursor.callees.find((frame) => nodes.has(frame)),
        ArrowLeft: row[row.indexOf(cursor) - 1], ArrowRight: row[row.indexOf(cursor) + 1], Home: row[0], End: row.at(-1),
      };
      cursor = next[key] ?? cursor;
      return opening(cursor);
    },
    first() {
      const frame = state.q.trim() && frames.find(({ one }) => found.has(one));
      return frame ? { zoom: String(frame.index) } : null;
    },
  };
}
