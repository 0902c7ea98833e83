#!/usr/bin/env node
import module from 'node:module';
import { join } from 'node:path';
import { cacheFolder } from '../config/own-folders.ts';

// Compiling is a third of the start-up, and Node 22 and later can keep the result. So the rest is loaded after this.
(module as { enableCompileCache?(folder: string): unknown }).enableCompileCache?.(join(cacheFolder(), 'compiled'));
await (process.argv[2] === '--windows-watchdog'
  ? import('../processes/windows/watchdog-main.ts')
  : import('./commands.ts'));
