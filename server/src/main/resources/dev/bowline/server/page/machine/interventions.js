// What a person can do about a request or a failure.

import { h } from '../shell/dom.js';
import { code, count, whole } from '../shell/format.js';
import { jsonView } from '../shell/json-view.js';
import { dialog, labelled, reporting, toast } from '../shell/widgets.js';
import { listOffset } from './row.js';
import { schemaForm } from './schema-form.js';

/** All of a value, with nothing folded. Characters that are invisible, or that reorder the text, are escaped. */
function inFull(value) {
  const escaped = (unseen) => unseen.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, 0)}`);
  return h('pre.json', {}, JSON.stringify(value, null, 2).replace(/[\p{Cf}\p{Zl}\p{Zp}\x7f-\x9f]/gu, escaped));
}

function judge(watch, { key, uid }, { knotId, tool, scope }) {
  const reason = h('textarea', { name: 'reason', rows: 1 });
  return dialog(
    `Approve ${uid}?`,
    [
      h('p', {}, 'On ', code(key ?? 'null'), ', ', code(knotId), ' wants to call ', code(tool), ' with:'),
      inFull(scope.args),
      labelled('reason (optional)', reason, 'If you refuse, the model is told this.'),
    ],
    {
      verb: 'Approve',
      opposite: 'Refuse',
      action: (chosen) =>
        watch.submit('answers', {
          key,
          uid,
          result: { approved: chosen === 'Approve', reason: reason.value || undefined },
        }),
    },
  );
}

export const answer = reporting(async (watch, { key, uid, offset }) => {
  const { data } = (await watch.readTuple(offset)).payload;
  if (data.approval && !data.bindId) {
    await judge(watch, { key, uid }, data);
    return;
  }
  const { instruction, tool, scope, schema } = data;
  const result = schemaForm(schema, { name: 'result' });
  const list = listOffset(uid, offset);
  const rest = list !== null && (await watch.readTuple(list)).payload.data;
  const shared = rest && [
    h('p.muted', {}, `It is item ${whole(offset - list)} of ${whole(rest.count)}. They all have this scope too:`),
    jsonView(rest.scope),
  ];
  await dialog(
    `Answer ${uid}`,
    [h('p', {}, instruction), jsonView({ key, ...(tool && { tool }), ...scope }), shared, result.element],
    {
      verb: 'Answer',
      action: () => watch.submit('answers', { key, uid, result: result.read() }),
    },
  );
});

export const retry = reporting(async (watch, { key, uid }) => {
  await watch.submit('retries', { key, uid });
  toast(`${uid} was sent again.`);
});

export const dismiss = reporting(async (watch, { key, offset }) => {
  await watch.submit('dismissals', { key, offset });
  toast(`The failure at offset ${offset} was dismissed.`);
});

export function cancel(watch, { key }) {
  return dialog(
    'Cancel this key’s requests?',
    h(
      'p',
      {},
      'Every open request on ',
      h('code', {}, key ?? 'null'),
      ' fails as cancelled. To retry one afterwards, choose its failure in the log.',
    ),
    {
      verb: 'Cancel the requests',
      action: async () => toast(`Cancelled ${count((await watch.submit('cancellations', { key })).count, 'request')}.`),
    },
  );
}
