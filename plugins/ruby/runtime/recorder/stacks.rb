# frozen_string_literal: true

using Core::Originals

# A recorded call that has not ended.
class Call
  attr_reader :id, :function, :depth, :told
  # `done` once the statement's writes are told. `before` has what it may overwrite. It `drives` if it is a test or a
  # main program, whose statements bring hot code back.
  attr_accessor :binding, :statement, :done, :before, :drives
  # The paths that were told since the program last ran.
  attr_accessor :fresh

  def initialize(id, function, binding, depth)
    @id = id
    @function = function
    @binding = binding
    @depth = depth
    @told = {}.compare_by_identity
    @done = true
  end

  # The classes and modules that its code is written in.
  def nesting
    return binding.eval('::Module.nesting') if function.body.opens_class?

    function.nesting ||= binding.eval('::Module.nesting')
  end
end

# The user's frames in one fiber. A frame is a Call, or only its Function if the call was dropped.
class Stack
  # An exception that may be on its way up, with the last call that had begun by then, and where it was raised.
  Raise = Struct.new(:exception, :last_call, :path, :line, :encoded)

  attr_reader :frames, :thread
  # `resumer` is the stack that ran on its thread before it first did.
  attr_accessor :raised, :resumer

  def initialize(thread)
    @thread = thread
    @frames = []
  end

  def self.function_of(frame) = frame.instance_of?(Call) ? frame.function : frame

  def innermost_call
    @frames.reverse_each { |frame| return frame if frame.instance_of?(Call) }
    nil
  end
end

# The stacks of all fibers.
class Stacks
  # A fiber that is never resumed must still be collected.
  KEPT = 2000
  # Tests replace these with fakes.
  FIBER = Fiber.method(:current)
  THREAD = Thread.method(:current)

  def initialize
    @stacks = {}.compare_by_identity
    @last = [nil, nil]
    @prune_at = 2
  end

  def current
    fiber = FIBER.call
    last = @last
    last[0].equal?(fiber) ? last[1] : switch(fiber, last[1])
  end

  def all = @stacks.values

  private

  def switch(fiber, previous)
    stack = @stacks[fiber] || add(fiber)
    stack.resumer = (previous if previous&.thread.equal?(stack.thread))
    @last = [fiber, stack]
    stack
  end

  def add(fiber)
    if @stacks.size >= @prune_at
      # Another thread may add one meanwhile.
      @stacks.to_a.each { |each, stack| @stacks.delete(each) unless each.alive? && stack.thread.alive? }
      @prune_at = (2 * @stacks.size) + 2
    end
    @stacks.shift if @stacks.size > KEPT
    @stacks[fiber] = Stack.new(THREAD.call)
  end
end
