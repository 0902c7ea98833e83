name: debugmcp post-mortem
description: Reruns a failed command or test, and writes where its wrong value came from to the job summary.

inputs:
  command:
    description: The bash command that failed.
    default: ''
  program:
    description: In place of a command, the test file or program to rerun.
    default: ''
  test:
    description: One test of that file, or "*" for all. Leave it out for a plain program.
    default: ''
  args:
    description: The program's arguments, one on each line.
    default: ''
  language:
    description: The language, when the file does not tell.
    default: ''
  test-command:
    description: A bash command to run first. If it passes nothing is rerun, and if it fails so does this step.
    default: ''
  agent-command:
    description: A bash command that reads a prompt on stdin and prints an analysis. DEBUGMCP_MCP_CONFIG names its MCP config.
    default: ''
  github-token:
    description: A token that may write to pull requests. With it, the report is also posted as a comment.
    default: ''
  timeout-seconds:
    description: How long the rerun may take, and the agent too.
    default: '300'
  working-directory:
    description: Where the commands run.
    default: .
  artifact-name:
    description: The name under which the recording's page is attached to the run. Empty attaches nothing.
    default: debugmcp-recording
  debugmcp:
    description: The path of an installed debugmcp. By default it is built from the action's own checkout.
    default: ''

outputs:
  report:
    description: The path of the report, in Markdown. Empty if the test command passed.
    value: ${{ steps.debug.outputs.report }}
  page:
    description: The path of the recording's page. Empty if nothing was recorded.
    value: ${{ steps.debug.outputs.page }}

runs:
  using: composite
  steps:
    - id: debug
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: node "$GITHUB_ACTION_PATH/post-mortem.mjs"
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PROGRAM: ${{ inputs.program }}
        INPUT_TEST: ${{ inputs.test }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_LANGUAGE: ${{ inputs.language }}
        INPUT_TEST_COMMAND: ${{ inputs.test-command }}
        INPUT_AGENT_COMMAND: ${{ inputs.agent-command }}
        INPUT_TIMEOUT_SECONDS: ${{ inputs.timeout-seconds }}
        INPUT_DEBUGMCP: ${{ inputs.debugmcp }}

    # A step of its own, so that the token is not in the environment of the test or the agent.
    - if: ${{ !cancelled() && steps.debug.outputs.report && inputs.github-token && github.event.pull_request.number }}
      shell: bash
      run: gh pr comment "$PULL_REQUEST" --repo "$GITHUB_REPOSITORY" --body-file "$REPORT"
      env:
        GH_TOKEN: ${{ inputs.github-token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        REPORT: ${{ steps.debug.outputs.report }}

    # In a matrix, a second upload under one name fails, and that must not hide the test's own result.
    - if: ${{ !cancelled() && steps.debug.outputs.page && inputs.artifact-name }}
      uses: actions/upload-artifact@v4
      continue-on-error: true
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.debug.outputs.page }}
