import { conformance } from 'debugmcp-plugin-api/testing';
import { declaration } from './declaration.ts';

conformance(declaration, { title: 'mock' });
conformance(declaration, { title: 'mock with rules', options: { capabilities: { supportsRules: true } } });
