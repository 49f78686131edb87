// Where the rows of a long list are. A row grows to fit its text, so its height is known only once
// it has been drawn. Until then it is taken to have the least height, which is --row.

function rowLayout(count, body, scroller) {
  const heights = new Float64Array(count);
  const tops = new Float64Array(count + 1);

  function addUp() {
    const least = cssPixels(body, "--row");
    for (let index = 0; index < count; ++index) tops[index + 1] = tops[index] + (heights[index] || least);
  }

  function firstInSight() {
    if (tops[count] === 0) addUp();
    const { scrollTop } = scroller;
    return Math.max(0, tops.findIndex((top) => top > scrollTop) - 1);
  }

  return {
    firstInSight,
    top: (index) => tops[index],
    height: (index) => tops[index + 1] - tops[index],
    // Measures and places `rows`, which maps indices to elements. What is in sight does not move.
    place(rows) {
      const anchor = firstInSight();
      const before = tops[anchor];
      for (const [index, row] of rows) heights[index] = row.offsetHeight;
      addUp();
      for (const [index, row] of rows) row.style.top = `${tops[index]}px`;
      body.style.height = `${tops[count]}px`;
      if (tops[anchor] !== before) scroller.scrollTop += tops[anchor] - before;
    },
  };
}
