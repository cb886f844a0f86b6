import { h } from '../shell/dom.js';
import { whole } from '../shell/format.js';
import { iconButton } from '../shell/widgets.js';

/** The slider that shows the machine as it was after any tuple. */
export function timeline(watch) {
  const slider = h('input', {
    type: 'range',
    min: 0,
    max: 0,
    'aria-label': 'Offset',
    oninput: () => watch.travel(slider.valueAsNumber),
  });
  const number = h('input.offset-box', {
    type: 'number',
    min: 0,
    'aria-label': 'Go to offset',
    onchange: () => watch.travel(Math.floor(number.valueAsNumber) || 0),
  });
  const start = h('span.muted', { hidden: true, title: 'A trim has removed the tuples before this offset' });
  const last = h('span.muted');
  const back = iconButton('previous', 'One tuple back ([)', () => watch.travel(slider.valueAsNumber - 1));
  const on = iconButton('next', 'One tuple forward (])', () => watch.travel(slider.valueAsNumber + 1));
  const live = h('button.button.live', { type: 'button', onclick: () => watch.choose({ offset: null }) });

  watch.onChange(() => {
    const { tuples, first } = watch;
    const max = Math.max(0, tuples - 1);
    const at = watch.offset ?? max;
    const limits = { min: Math.min(first, max), disabled: tuples <= first };
    Object.assign(slider, { ...limits, max, value: at });
    slider.style.setProperty('--filled', `${(100 * (at - limits.min)) / Math.max(1, max - limits.min)}%`);
    Object.assign(number, limits);
    start.hidden = first === 0;
    start.textContent = `Starts at ${whole(first)}`;
    number.value = document.activeElement === number ? number.value : at;
    last.textContent = `of ${whole(max)}`;
    back.disabled = at <= first;
    on.disabled = watch.offset === null;
    live.ariaPressed = watch.offset === null && !watch.problem;
    live.textContent = watch.problem ? 'Offline' : watch.offset === null ? 'Live' : 'Back to live';
  });
  return h('footer.timeline', {}, back, on, start, slider, h('span.muted', {}, 'Offset'), number, last, live);
}
