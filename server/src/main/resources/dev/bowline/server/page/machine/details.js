import { get } from '../shell/api.js';
import { coalesced, h, show, showChanged } from '../shell/dom.js';
import { count, whole } from '../shell/format.js';
import { icon } from '../shell/icons.js';
import { jsonView } from '../shell/json-view.js';
import { button, empty, iconButton, loading, notice } from '../shell/widgets.js';
import { ICONS } from './card.js';
import { description } from './description.js';
import { retry } from './interventions.js';
import { keptBy, keptList } from './kept.js';
import { picture, picturesIn } from './pictures.js';
import { causesOf, listOffset, placeOf, rowCells, typeLabel } from './row.js';
import { waitingItem } from './waiting.js';

const RUN_MIN = 5;

/** An agent's model is told of a failed call, which can then not be retried. */
const canRetry = (type, { bindId, forgotten }) =>
  !forgotten && (type === 'inference.failed' || (type === 'service.failed' && bindId !== undefined));

const heading = (text) => h('h3.heading', {}, text);

/** For each log that a trim has cut the chain in, where. */
function cuts(chain) {
  const logs = new Map(chain.filter((row) => row.cut).map((row) => [row.cut.log, row]));
  return [...logs.values()].map(({ offset, cut }) =>
    h(
      'p.muted',
      {},
      `The chain is cut here: offset ${whole(offset)} goes back to ${whole(cut.offset)}, `,
      `and ${cut.log ?? 'the log'} starts at ${whole(cut.firstOffset)}.`,
    ),
  );
}

/** The chain, newest first, with a long run of one type folded. Direct causes are marked. */
function causes([tuple, ...earlier], complete, watch) {
  if (earlier.length === 0 && complete && !tuple.cut) {
    return h('p.muted', {}, 'Nothing on the log led to it: it was submitted.');
  }
  const direct = new Set(causesOf(tuple));
  const elsewhere = (row) => row.log !== tuple.log;
  const line = (row) =>
    h(
      'button.tuple',
      {
        type: 'button',
        'data-direct': direct.has(placeOf(row)),
        title: elsewhere(row)
          ? `In ${row.log}; go to its key there`
          : direct.has(placeOf(row))
            ? 'A direct cause'
            : null,
        onclick: () =>
          elsewhere(row) ? watch.choose({ log: row.log, key: row.key }) : watch.select({ offset: row.offset }),
      },
      rowCells(row),
    );
  const runs = [];
  earlier.forEach((row, i) =>
    row.type === earlier[i - 1]?.type && row.part === earlier[i - 1].part ? runs.at(-1).push(row) : runs.push([row]),
  );
  return h(
    'div.causes',
    {},
    runs.map((run) =>
      run.length < RUN_MIN
        ? run.map(line)
        : h(
            'details',
            {},
            h(
              'summary',
              {},
              `${run.length} × `,
              typeLabel(run[0]),
              h('span.muted', {}, ` from ${run.at(-1).offset} to ${run[0].offset}`),
            ),
            run.map(line),
          ),
    ),
    cuts([tuple, ...earlier]),
    !complete && h('p.muted', {}, 'There are earlier causes. bowline explain --offset lists them all.'),
  );
}

async function tupleDetails(watch, offset) {
  const [tuple, led] = await Promise.all([watch.readTuple(offset), get(watch.path(['studio', 'causes', offset]))]);
  const chain = led.chain.toReversed();
  watch.trace(chain);
  const content = tuple.kind === 'domain.fact' ? tuple.payload.data : tuple.payload;
  const list = chain[0].type === 'service.request' ? listOffset(content.uid, offset) : null;
  return [
    h(
      'header',
      {},
      h('span.offset', {}, offset),
      typeLabel(chain[0]),
      tuple.key !== null && h('span.badge', {}, tuple.key),
      h('span.grow'),
      canRetry(chain[0].type, content) && button('Retry', () => retry(watch, { key: tuple.key, uid: content.uid })),
      button([icon('clock'), 'State here'], () => watch.travel(offset), {
        title: 'Show the machine as it was after this tuple’s wave',
      }),
      iconButton('close', 'Close (Esc)', () => watch.select(null)),
    ),
    heading(chain.length > 2 ? `${count(chain.length - 1, 'cause')}, latest first` : 'Causes'),
    causes(chain, led.complete, watch),
    heading('Payload'),
    picturesIn(content).map((blob) => picture(watch, blob)),
    jsonView(content),
    list !== null &&
      h(
        'button.link',
        { type: 'button', onclick: () => watch.select({ offset: list }) },
        `The rest of its scope is at offset ${list}`,
      ),
  ];
}

function record({ template, sort, acted, ready }) {
  if (template) {
    return 'an unfold sows this on each key';
  } else if (sort === 'when') {
    return `was ready ${count(ready, 'time')}, and acted ${count(acted, 'time')}`;
  }
  return sort === 'schedule' ? 'a schedule' : `${sort === 'knot' ? 'was ready' : 'acted'} ${count(acted, 'time')}`;
}

function partDetails(watch, node, waiting) {
  return [
    h(
      'header',
      {},
      icon(ICONS[node.sort]),
      h('strong', {}, node.name),
      h('span.muted', {}, record(node), watch.first > 0 && watch.key !== null && ` since offset ${whole(watch.first)}`),
      h('span.grow'),
      iconButton('close', 'Close (Esc)', () => watch.select(null)),
    ),
    description(node),
    waiting.length > 0 && [
      heading('Waiting'),
      h(
        'ul',
        {},
        waiting.map((item) => waitingItem(item, watch)),
      ),
    ],
    node.sort !== 'schedule' && keptList(keptBy([node])),
    node.parts.map(({ definition }) => [
      heading(node.sort === 'when' ? `Definition of its ${definition.config ? 'knot' : 'bind'}` : 'Definition'),
      jsonView(definition.config ?? definition.operator ?? definition),
    ]),
  ];
}

/** The selected tuple with its causes, or the selected knot or bind with its definition. */
export function detailsPanel(watch) {
  const element = h('div');
  let body = null;
  let selection;

  const loadTuple = coalesced(async () => {
    const [target, offset] = [body, selection?.offset];
    if (offset !== undefined) {
      show(target, await tupleDetails(watch, offset).catch((problem) => notice(problem.message)));
    }
  });

  watch.onChange(() => {
    if (watch.selection !== selection) {
      ({ selection } = watch);
      body = h(
        'div.details',
        {},
        selection
          ? loading('Reading')
          : empty(
              'search',
              'Nothing is selected',
              h('p', {}, 'Choose a tuple in the log to see its causes, or a knot or bind in the diagram.'),
            ),
      );
      show(element, body);
      loadTuple();
    }
    if (selection?.part) {
      const { state, past } = watch.view;
      const node = state.nodes.find(({ id }) => id === selection.part);
      const waiting = state.waiting.filter(({ part }) => part === selection.part);
      showChanged(body, [node, waiting, past], () =>
        node ? partDetails(watch, node, waiting) : empty('search', 'It is not defined here'),
      );
    }
  });
  return element;
}
