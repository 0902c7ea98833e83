# frozen_string_literal: true

using Core::Originals

# Writes the events of calls and statements, and the declarations that they need.
class Steps
  SCHEDULERS_KEPT = 64

  attr_reader :last_call

  def initialize(writer, budget)
    @writer = writer
    @budget = budget
    @last_call = 0
  end

  def declare(function)
    return if function.generation == @writer.generation

    declare(function.outer) if function.outer
    declare_file(function.source)
    function.generation = @writer.generation
    function.id = @writer.next_id(:function)
    function.schedulers.clear
    @writer.event('function', function.id, function.facts)
    function.body.statements.each do |statement|
      statement.id = @writer.next_id(:statement)
      @writer.event('statement', statement.id, statement.facts(function.id))
    end
  end

  def begin_call(function, binding, parent, facts)
    declare(function)
    call = Call.new(@last_call += 1, function, binding, parent ? parent.depth + 1 : 0)
    arguments = function.probes.map do |probe|
      value = probe.read(call)
      call.told[probe] = Probe::MISSING.equal?(value) ? 'null' : Snapshot.encode(value)
    end
    call.fresh = function.probes
    @called[function] += 1 if @called
    more = ",#{Json.generate(facts)}" if facts
    @writer.write("[\"c\",#{call.id},#{function.id},#{parent ? parent.id : 0},[#{arguments.join(',')}]#{more}]\n")
    call
  end

  def end_call(call, kind, value) = @writer.write("[\"#{kind}\",#{call.id},#{value}]\n")

  # Moves a call on to a statement, through any heads with no event. `binding` is for one that has changed.
  def advance(call, statement, binding = nil)
    heads = statement.heads_since(call.statement)
    call.fresh = nil if call.statement || call.function.hidden
    call.done = true if heads.any? { |head| head.kind == :catch }
    finish(call)
    call.fresh = nil if binding
    call.binding = binding if binding
    heads.each { |head| step(call, head) && finish(call) }
    step(call, statement)
  end

  # Tells what the current statement wrote.
  def finish(call)
    return if call.done

    statement = call.statement
    tell_writes(call, statement.probes.written(call, call.function.hidden))
    pairs = statement.arm&.probes&.written(call, call.function.hidden)
    take_arm(call) && tell_writes(call, pairs) if pairs
    call.done = true
  end

  # What the current statement guards is seen to run. Its values were read with its head's.
  def take_arm(call)
    arm = call.statement = call.statement.arm
    @covered&.store(arm.id, true)
    @writer.write("[\"s\",#{call.id},#{arm.id}]\n")
    true
  end

  def yield_to(call, resumer)
    path = call.statement.yielded
    value = path == true ? Probe::MISSING : Probe.for(path).read(call)
    text = Probe::MISSING.equal?(value) ? 'null' : Snapshot.encode(value)
    @writer.write("[\"y\",#{call.id},#{text},#{resumer.id}]\n")
  end

  def set_mark
    @writer.set_mark
    @marked_call = @last_call
    @covered = {}
    @called = Hash.new(0).compare_by_identity
  end

  def drop_mark
    @writer.drop_mark
    @covered = @called = nil
  end

  # Keeps only which statements a test ran, so that a long run has room for a failure at its end. Answers with the last
  # call that is still in the file.
  def take_back(test)
    return unless @covered && @writer.take_back

    @writer.event('covered', test, @covered.keys)
    @called.each { |function, count| @writer.write("[\"dropped\",#{function.id},#{count},0]\n") }
    @marked_call
  end

  private

  def declare_file(source)
    return if source.generation == @writer.generation

    source.generation = @writer.generation
    @writer.event('file', source.id = @writer.next_id(:file), source.path)
  end

  def step(call, statement)
    @budget.drive(statement) if call.drives
    @covered&.store(statement.id, true)
    call.statement = statement
    call.done = false
    statement.threads.each { |block| note_scheduler(block, call) }
    @writer.write("[\"s\",#{call.id},#{statement.id}#{statement.probes.read(call)}]\n")
    true
  end

  def note_scheduler(block, call)
    declare(block)
    block.schedulers.shift if block.schedulers.push([call, call.statement]).size > SCHEDULERS_KEPT
  end

  def tell_writes(call, pairs) = (@writer.write("[\"w\",#{call.id}#{pairs}]\n") if pairs)
end
