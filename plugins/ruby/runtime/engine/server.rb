# frozen_string_literal: true

using Core::Originals

# Answers the host's DAP requests, whether the program runs or not.
class Server
  CAPABILITIES = %i[
    supportsConfigurationDoneRequest supportsFunctionBreakpoints supportsExceptionInfoRequest supportsSetExpression
    supportsLoadedSourcesRequest supportsResumeStep supportsRules supportsCallTrace
  ].to_h { |name| [name, true] }.freeze
  DIRECTIONS = { 'next' => :over, 'stepIn' => :into, 'stepOut' => :out }.freeze
  # These run the agent's code or read values of any size, so each has a deadline.
  JOBS = %w[children evaluate setExpression returnValue setCallTrace].freeze
  JOB_TIMEOUT_MS = 5000
  TIMED_OUT = Refusal.new(
    'timeout', 'The code ran out of time, and was interrupted',
    'The program is still paused. Other threads are held, so do not wait for one.'
  )
  # The host asks for this many at every stop, so they go along with it.
  TOP_FRAMES = 64

  # `release` lets the program go, once the breakpoints are set.
  def initialize(socket, &release)
    @socket = socket
    @wire = Wire.new(socket)
    @release = release
    @control = Control.new(@wire) do |thread|
      @control.rules.report
      { top: top_of(thread) }
    end
    @threads = @control.threads
    @values = Values.new
    @deadlines = Deadlines.new
    @frames = {}
    @last_frame = 0
  end

  # Returns when the connection or the program ends. The program then runs on without the debugger.
  def serve
    @serving = true
    @debugger_calls = DebuggerCalls.new { @control.stop_here }
    # The program's end interrupts this thread, which must first finish what it is saying.
    Thread.handle_interrupt(Object => :never) do
      while (request = Thread.handle_interrupt(Object => :immediate) { next_request })
        JOBS.include?(request[:command]) ? start_job(request) : answer(request)
        break if request[:command] == 'disconnect'
      end
    ensure
      leave
    end
  end

  # For the main thread of a launch, before the program is loaded.
  def prepare_program
    return unless @config

    @control.stop_on_entry(@config[:program].dup.force_encoding($0.encoding)) if @config[:stopOnEntry]
    test = @config[:test] or return

    tests = Tests.new(test[:name], @wire)
    test[:runner] == 'rspec' ? tests.hook_rspec : tests.hook_minitest
  end

  def serving? = @serving

  def stoppable? = @threads.stoppable?

  # For a forked child, which has a copy of its parent's connection and traces, but no thread to serve them.
  def abandon
    @socket.close
    @debugger_calls&.detach
    @control.detach
  end

  private

  def next_request
    @deadlocks ||= DeadlockWatch.new(@socket, @threads) if @config&.key?(:program) && !@release
    if @deadlocks
      @deadlocks.wait { @control.rules.tick if @control.reporting? }
    elsif @control.reporting?
      @control.rules.tick until IO.select([@socket], nil, nil, Reports::INTERVAL)
    end
    @wire.read
  end

  def leave
    @debugger_calls.detach
    @deadlines.expire
    @deadlines.rest
    @control.detach
    release
    @control.rules.report
    @wire.event('lastSources', sources: sources)
    @wire.event('terminated') unless @terminate == false
    Process.kill('KILL', Process.pid) if @terminate
  end

  def release
    @release&.call
    @release = nil
  end

  def start_job(request)
    arguments = request[:arguments]
    thread = @frames[arguments[:frameId]]&.last || @threads.stopped
    @threads.run_on(thread) do
      answer(request) { |work| @deadlines.within((arguments[:timeout] || JOB_TIMEOUT_MS) / 1000.0, &work) }
    end
  end

  def answer(request)
    # Stands if an evaluation throws to a `catch` in the program.
    outcome = { success: false, message: 'the code jumped out of its frame, and the program runs on' }
    work = proc { handle(request[:command], request[:arguments] || {}) }
    body = block_given? ? yield(work) : work.call
    outcome = { success: true, body: Hash === body ? body : {} }
  rescue Deadlines::Passed
    outcome = refusal(TIMED_OUT)
  rescue Refusal => e
    outcome = refusal(e)
  rescue Exception => e # An evaluation may raise anything, even SystemExit.
    outcome = { success: false, message: Expression.describe(e) }
  ensure
    @control.rules.report if request[:command].start_with?('set')
    @wire.respond(request, **outcome)
  end

  def refusal(error) = { success: false, message: error.message, body: { code: error.code, advice: error.advice } }

  def handle(command, arguments)
    case command
    when 'initialize' then CAPABILITIES
    when 'launch', 'attach' then configure(arguments)
    when 'configurationDone' then release
    when 'disconnect' then @terminate = arguments[:terminateDebuggee] == true
    when 'setBreakpoints' then { breakpoints: @control.lines.set(arguments[:source][:path], arguments[:breakpoints]) }
    when 'setFunctionBreakpoints' then { breakpoints: @control.method_breakpoints.set(arguments[:breakpoints]) }
    when 'setExceptionBreakpoints' then @control.exceptions.set(arguments[:filters], @config[:justMyCode])
    when 'setCallTrace' then { isOn: @control.trace_calls(arguments[:trace]) }
    when 'pause' then @threads.pause
    when 'continue' then move { @control.continue(resume_step: arguments[:resumeStep]) }
    when *DIRECTIONS.keys then move { step(DIRECTIONS[command], arguments) }
    else inspect_program(command, arguments)
    end
  end

  def inspect_program(command, arguments)
    case command
    when 'threads' then { threads: @threads.all.map { |thread| describe_thread(thread) } }
    when 'stackTrace' then { stackFrames: stack(@threads.find(arguments[:threadId]), arguments[:levels]) }
    when 'exceptionInfo' then @control.exception_info
    when 'scopes' then { scopes: @values.scopes(frame(arguments)) }
    when 'children' then @values.children(*arguments.values_at(:variablesReference, :start, :count))
    when 'evaluate' then run(arguments) { |frame| @values.evaluate(frame, arguments[:expression], @control.exception) }
    when 'setExpression' then run(arguments) { |frame| @values.assign(frame, *arguments.values_at(:expression, :value)) }
    when 'returnValue' then { variable: Values.describe_exit(@control.left) { |value| @values.describe(value) } }
    when 'loadedSources' then { sources: sources }
    else raise ArgumentError, "there is no #{command} request"
    end
  end

  def configure(config)
    @config = config
    Code.library = Regexp.new(config[:library])
    @control.user_code_only = config[:justMyCode]
    @wire.event('initialized')
  end

  def move
    @frames.clear
    @values.clear
    @deadlines.rest
    yield
    nil
  end

  def step(direction, arguments)
    @control.step(direction, @threads.find(arguments[:threadId]), catch_return: arguments[:catchReturn])
  end

  def run(arguments)
    loaded = $LOADED_FEATURES.size
    printed = Printed.new(@config.key?(:program))
    value = printed.during { @threads.evaluating { yield frame(arguments) } }
    { **@values.describe(value, arguments[:maxLength] || Values::PREVIEW, own_inspect: true), printed: printed.text }
  ensure
    @control.lines.rescan unless loaded == $LOADED_FEATURES.size
  end

  def frame(arguments) = @frames.fetch(arguments[:frameId]) { raise Values::Stale }.first

  def stack(thread, levels)
    frames = @threads.frames_of(thread)
    (levels&.positive? ? frames.first(levels) : frames).map do |frame|
      @frames[@last_frame += 1] = [frame, thread]
      { id: @last_frame, name: frame.name, source: { path: frame.file }, line: frame.line, column: 1 }
    end
  end

  # This runs on a thread of the program's. If it fails, the host asks, and hears why.
  def top_of(thread)
    { levels: TOP_FRAMES, stackFrames: stack(thread, TOP_FRAMES) }
  rescue StandardError, SystemStackError
    nil
  end

  def describe_thread(thread)
    id = @threads.id_of(thread)
    { id: id, name: Reflect.call(Thread, :name, thread) || (Thread.main.equal?(thread) ? 'main' : "thread #{id}") }
  end

  def sources
    script = File.expand_path($0) if File.file?($0)
    paths = [*script, *$LOADED_FEATURES.grep(/\.rb\z/), *@control.lines.loaded_files].map { |path| Json.utf8(path) }
    paths.uniq.select { |path| File.absolute_path?(path) }.map { |path| { path: path } }
  end
end
