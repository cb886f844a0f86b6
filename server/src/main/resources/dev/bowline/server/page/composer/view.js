import { get, path, send } from '../shell/api.js';
import { coalesced, h, show } from '../shell/dom.js';
import { button, empty, iconButton, toast } from '../shell/widgets.js';
import { Canvas } from './canvas.js';
import { Files } from './files.js';
import { inspector } from './inspector.js';
import { palette } from './palette.js';
import { previewPanel } from './preview.js';
import { Runner } from './runner.js';
import { Sheet } from './sheet.js';

/** The composer: a palette, a canvas, and the preview and controls of the selected node. */
export class ComposerView {
  shortcuts = [
    ['/', 'Find an op; Enter adds the first'],
    ['Tab', 'Go from node to node; Enter selects one, and its panel wires it'],
    ['← → ↑ ↓', 'Move the node that has the focus'],
    ['Delete', 'Remove the selected node or wire'],
    ['Space', 'Play or pause'],
    ['.', 'Step'],
    ['R', 'Reset'],
    ['F', 'Fit the graph'],
    ['Ctrl Z', 'Undo; with Shift, redo'],
    ['Ctrl S', 'Save'],
  ];

  static async load() {
    const view = new ComposerView(await get(path(['composer'])));
    await view.files.restoreDraft();
    return view;
  }

  constructor({ ops, examples }) {
    const sheet = new Sheet(ops, (graph) => send(path(['composer', 'checks']), graph));
    const runner = new Runner(sheet);
    const canvas = new Canvas(sheet, runner);
    const files = new Files(sheet, () => canvas.viewport.fit());
    const opsList = palette(ops, (op) => canvas.add(op));
    const title = h('h1');
    const undo = iconButton('undo', 'Undo (Ctrl+Z)', () => sheet.undo());
    const redo = iconButton('redo', 'Redo (Ctrl+Shift+Z)', () => sheet.redo());
    const welcome = h(
      'div.overlay',
      {},
      empty(
        'tidy',
        'Compose a graph',
        h(
          'p',
          {},
          'Drag ops from the left, and wire an output to an input.',
          examples.length > 0 && ' Or start from an example:',
        ),
        h(
          'div.row',
          {},
          examples.map((name) => button(name, () => files.openExample(name))),
        ),
      ),
    );
    canvas.element.append(welcome);

    this.element = h(
      'div.composer',
      {},
      opsList,
      h(
        'header.toolbar',
        {},
        title,
        h('span.grow'),
        undo,
        redo,
        iconButton('tidy', 'Tidy the layout', () => {
          sheet.tidy();
          canvas.viewport.fit();
        }),
        h('span.divider'),
        button('New', () => files.clear()),
        button('Open', () => files.choose()),
        button('Download', () => files.download()),
        button('Save', () => files.save(), { class: 'primary' }),
      ),
      canvas.element,
      h('aside.properties', {}, previewPanel(sheet, runner), inspector(sheet)),
    );

    this.runner = runner;
    this.files = files;
    this.actions = {
      '/': () => opsList.querySelector('input').select(),
      delete: () => sheet.removeSelected(),
      backspace: () => sheet.removeSelected(),
      escape: () => sheet.select(null),
      ' ': () => runner.toggle(),
      '.': () => runner.step(),
      r: () => runner.reset(),
      f: () => canvas.viewport.fit(),
      'Ctrl+z': () => sheet.undo(),
      'Ctrl+Shift+z': () => sheet.redo(),
      'Ctrl+y': () => sheet.redo(),
      'Ctrl+s': () => files.save(),
    };

    sheet.on(
      'edit',
      coalesced(() => sheet.check().catch((problem) => toast(problem.message, 'bad'))),
    );
    sheet.on('change', () => {
      show(title, sheet.name ?? 'Untitled graph', sheet.isEdited && h('span.badge', {}, 'not saved'));
      welcome.hidden = sheet.nodes.length > 0;
      undo.disabled = !sheet.canUndo;
      redo.disabled = !sheet.canRedo;
    });
  }

  enter() {
    document.title = 'Composer · Bowline';
  }

  leave() {
    this.runner.pause();
  }
}
