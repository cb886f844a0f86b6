import { h, pause } from '../shell/dom.js';
import { code, count } from '../shell/format.js';
import { icon } from '../shell/icons.js';
import { button, form, labelled, reporting } from '../shell/widgets.js';
import { schemaForm } from './schema-form.js';

const SAMPLE_PARTS_MAX = 16;
const SAMPLE_PAUSE_MILLIS = 220;

/** Without a schema, an input that names its field takes text for it, and any other takes a whole object. */
function dataForm(input, sample) {
  const { schema, field = 'value' } = input;
  if (!schema && field !== 'value') {
    const text = schemaForm({ type: 'string' }, { name: field });
    const read = () => (/^-?(0|[1-9]\d*)(\.\d+)?$/.test(text.read()) ? Number(text.read()) : text.read());
    return { element: text.element, read: () => ({ [field]: read() }) };
  }
  const blank = input.schedule ? { due: new Date().toISOString(), missed: 0 } : { [field]: '' };
  const example = sample.find((fact) => fact.factType === input.writes)?.data ?? blank;
  return schemaForm(schema, { name: 'data', example: JSON.stringify(example, null, 1).replaceAll(/\n */g, ' ') });
}

function inputForm(input, watch, key) {
  const data = dataForm(input, watch.machine.sample);
  const type = input.writes ? null : h('input', { name: 'factType', required: true, autocomplete: 'off' });
  const sent = h('span.hint', { role: 'status' });

  async function submit(factType, read) {
    sent.textContent = '';
    if (input.schedule || key.reportValidity()) {
      const on = input.schedule ? input.id : key.value;
      const receipt = await watch.submit('facts', { key: on, factType, data: read() });
      sent.textContent = `Sent, at offset ${receipt.firstOffset}`;
      watch.choose({ log: receipt.partition ?? watch.log, key: on, offset: null });
    }
  }

  return h(
    'section.input',
    { 'data-input': input.id },
    h('h3', {}, input.id, input.writes && h('code', {}, input.writes)),
    input.schedule &&
      h(
        'p.hint',
        {},
        'The schedule ',
        code(input.schedule.cron),
        ' writes it on the key ',
        code(input.id),
        ', and so does Send.',
      ),
    form(
      () => submit(input.writes ?? type.value, data.read),
      type && labelled('type', type),
      data.element,
      h(
        'div.row',
        {},
        h('button.button', {}, icon('send'), 'Send'),
        input.ends &&
          button(
            'End',
            reporting(() => submit(input.ends, () => ({}))),
            { title: `Send ${input.ends}` },
          ),
        sent,
      ),
    ),
  );
}

/** Feeds an example's facts a few at a time, so that they can be seen to arrive. A second feeding takes new keys. */
async function feedSample(watch) {
  const { sample } = watch.machine;
  const suffix = watch.view.keys.length > 0 ? `.${watch.tuples}` : '';
  const facts = sample.map((fact) => ({ ...fact, key: fact.key + suffix }));
  const size = Math.ceil(facts.length / SAMPLE_PARTS_MAX);
  watch.choose({ key: facts.every(({ key }) => key === facts[0].key) ? facts[0].key : null, type: null, offset: null });
  for (let from = 0; from < facts.length; from += size) {
    await watch.submit('facts', facts.slice(from, from + size));
    await pause(SAMPLE_PAUSE_MILLIS);
  }
}

function sampleButton(watch) {
  const element = button(
    [icon('play'), `Feed ${count(watch.machine.sample.length, 'sample fact')}`],
    reporting(async () => {
      if (watch.view && element.ariaBusy !== 'true') {
        element.ariaBusy = 'true';
        await feedSample(watch).finally(() => element.removeAttribute('aria-busy'));
      }
    }),
    { class: 'primary sample' },
  );
  return element;
}

/** A form for each declared input; with none declared, one for any fact. */
export function inputsPanel(watch) {
  const { inputs, sample } = watch.machine;
  const key = h('input', {
    name: 'key',
    required: true,
    value: watch.key ?? 'studio',
    autocomplete: 'off',
    maxlength: 1024,
  });
  let followed = watch.key;
  watch.onChange(() => {
    if (watch.key !== followed) {
      followed = watch.key;
      key.value = followed ?? key.value;
    }
  });
  return h(
    'div.inputs',
    {},
    h('h2.heading', {}, 'Inputs'),
    sample.length > 0 && sampleButton(watch),
    labelled('On the key', key),
    (inputs.length > 0 ? inputs : [{ id: 'Any fact' }]).map((input) => inputForm(input, watch, key)),
  );
}
