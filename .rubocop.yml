AllCops:
  TargetRubyVersion: 3.1
  NewCops: disable
  SuggestExtensions: false

Layout/LineLength:
  Max: 120

Metrics:
  Enabled: false

# Programs for the debugger to run keep variables only to be looked at, and do odd things on purpose.
Naming:
  Exclude: ['**/test/**/*', 'examples/**/*']
Style:
  Exclude: ['**/test/**/*', 'examples/**/*']
Lint/UselessAssignment:
  Exclude: ['**/test/**/*', 'examples/**/*']
Lint/UnusedBlockArgument:
  Exclude: ['**/test/**/*', 'examples/**/*']
Lint/UnusedMethodArgument:
  Exclude: ['**/test/**/*', 'examples/**/*']
Lint/SuppressedException:
  Exclude: ['**/test/**/*', 'examples/**/*']
Lint/RescueException:
  Exclude: ['**/test/**/*', 'examples/**/*']
Lint/MissingSuper:
  Exclude: ['**/test/**/*', 'examples/**/*']
Lint/Void:
  Exclude: ['**/test/**/*', 'examples/**/*']

Style/Documentation:
  Enabled: false
