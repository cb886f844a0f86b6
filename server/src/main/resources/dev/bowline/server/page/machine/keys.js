import { get } from '../shell/api.js';
import { coalesced, h, show, showChanged } from '../shell/dom.js';
import { whole } from '../shell/format.js';
import { icon } from '../shell/icons.js';
import { CHIPS_MAX } from './watch.js';

const CHOSEN_MAX = 3;

/** Chooses the key: from chips, or by name. */
export function keyPicker(watch) {
  const chips = h('div.chips', { role: 'group', 'aria-label': 'Key' });
  const suggestions = h('datalist', { id: 'keys' });
  const bound = h('span.muted', { role: 'status' });
  const suggest = coalesced(async () => {
    const found = watch.path(['studio', 'keys'], { containing: input.value });
    const { keys = [], gaveUpAfter } = await get(found).catch(() => ({}));
    show(
      bound,
      gaveUpAfter &&
        input.value !== '' &&
        `Searched the latest ${whole(gaveUpAfter)} tuples. Type an older key in full.`,
    );
    show(
      suggestions,
      keys.map((key) => h('option', { value: key })),
    );
  });
  const input = h('input', {
    type: 'search',
    list: 'keys',
    placeholder: 'Find a key',
    'aria-label': 'Find a key',
    autocomplete: 'off',
    onfocus: suggest,
    oninput: suggest,
    onchange() {
      watch.choose({ key: input.value || null });
      input.value = '';
      show(bound);
    },
  });
  const chip = (key) =>
    h(
      'button.chip',
      {
        type: 'button',
        title: key,
        'data-id': JSON.stringify(key),
        'aria-pressed': key === watch.key,
        onclick: () => watch.choose({ key }),
      },
      key ?? 'All keys',
    );

  // Among many keys the latest would change too fast to click, so the chips are then those that were chosen before.
  let chosen = [];
  let first = 0;
  watch.onChange(() => {
    if (watch.first !== first) {
      [first, chosen] = [watch.first, []];
      show(suggestions);
    }
    const known = watch.view?.keys ?? [];
    chosen = [...new Set([watch.key, ...chosen])].filter((key) => key !== null).slice(0, CHOSEN_MAX);
    const keys = [...new Set([...chosen, ...(known.length > CHIPS_MAX ? [] : known)])];
    keys.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
    showChanged(chips, [keys, watch.key], () => [null, ...keys].map(chip));
  });
  return h('div.key-picker', {}, chips, bound, h('div.search', {}, icon('search'), input, suggestions));
}
