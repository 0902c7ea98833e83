import assert from 'node:assert/strict';
import { join } from 'node:path';
import { freePort } from 'debugmcp-plugin-api/testing';
import { byName, where } from '../../../test/support.ts';
import { onTools, project } from './support.ts';

const BAD = ['def bad(request=None):', '    wanted = "x"', '    return {}[wanted]'];
const DJANGO = {
  'manage.py': [
    'import os, sys',
    'from django.core.management import execute_from_command_line',
    'os.environ["DJANGO_SETTINGS_MODULE"] = "settings"',
    'execute_from_command_line(sys.argv)',
  ],
  'settings.py': [
    'SECRET_KEY, ROOT_URLCONF, ALLOWED_HOSTS = "none", "app", ["*"]',
    'DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}',
  ],
  'app.py': [...BAD, 'from django.urls import path', 'urlpatterns = [path("bad", bad)]'],
  'tests.py': [
    'from django.test import TestCase',
    'class Missing(TestCase):',
    '    def test_status(self):',
    '        status = self.client.get("/none").status_code',
    '        self.assertEqual(status, 200)',
    'class Other(TestCase):',
    '    def test_nothing(self): pass',
  ],
};
const SERVERS = {
  Flask: {
    files: { 'app.py': [...BAD, 'import flask', 'app = flask.Flask("app")', 'app.get("/bad")(bad)'] },
    command: 'flask run --host 127.0.0.1 --port ',
  },
  Django: { files: DJANGO, command: 'python manage.py runserver --noreload 127.0.0.1:' },
  Starlette: {
    files: {
      'app.py': [
        ...BAD,
        'from starlette.applications import Starlette',
        'app = Starlette()',
        'app.add_route("/bad", bad)',
      ],
    },
    command: 'uvicorn app:app --host 127.0.0.1 --port ',
  },
};

for (const [name, { files, command }] of Object.entries(SERVERS)) {
  onTools(`${name}: a 500 is reported with its place and locals, and is answered`, async ({ host }) => {
    const port = await freePort();
    await host.move('start_debugging', { command: `${command}${port}`, cwd: project(host, files), untilPort: port });
    assert.equal((await fetch(`http://127.0.0.1:${port}/bad`)).status, 500);
    const { state, handledErrors } = await host.move('wait_for_stop');
    const [{ text, location, locals }, ...others] = handledErrors;
    assert.deepEqual(
      [state, text, location.function, location.line, byName(locals).wanted, others],
      ['running', "KeyError: 'x'", 'bad', 3, "'x'", []],
    );
  });
}

onTools(
  "Django's runner stops at the failing assertion: by its command, in parallel, and by a file",
  async ({ host }) => {
    const cwd = project(host, DJANGO);
    for (const start of [
      { command: 'python manage.py test', cwd },
      { command: 'python manage.py test --parallel 2', cwd },
      { scriptPath: join(cwd, 'tests.py'), test: 'Missing' },
    ]) {
      const stop = await host.move('start_debugging', start);
      assert.deepEqual([where(stop), byName(stop.locals).status], ['test_status:5', '404'], JSON.stringify(stop));
      await host.call('close_debug_session', { all: true });
    }
  },
);
