// Steps the golden model for each instruction of the core, and stops at the first difference.
module bench (
    input  logic clock,
    output logic done,
    output logic failed
);
  localparam int LANES = 4, WORDS = 4096;

  // golden.cpp defines these.
  import "DPI-C" function int golden_start(input string path, input int lanes);
  import "DPI-C" function int golden_read(input int address);
  import "DPI-C" function bit golden_step(output int pc, output int insn, output int lanes);
  import "DPI-C" function void golden_result(input int lane, output int rd, output int value);
  import "DPI-C" function void golden_store(
    input int lane, output int size, output int address, output int value);

  logic reset = 1, bug;
  logic [31:0] entry, pc, insn, result[LANES], address[LANES], store_value[LANES];
  logic [LANES-1:0] active;
  logic [4:0] rd;
  logic [3:0] store_size;
  int count = 0;

  core #(.LANES(LANES), .WORDS(WORDS)) dut (.*);

  initial begin
    string path;
    if ($value$plusargs("program=%s", path) == 0) path = "program";
    bug = $test$plusargs("bug") != 0;
    done = 0;
    failed = 0;
    entry = golden_start(path, LANES);
    for (int i = 0; i < WORDS; i++) dut.memory[i] = golden_read(4 * i);
  end

  function automatic void compare(string what, int of_core, int of_model);
    if (of_core == of_model || failed) return;
    $display("instruction %0d, pc 0x%h (0x%h), %s: the core has 0x%h, rvsimt 0x%h", count, pc,
             insn, what, of_core, of_model);
    failed = 1;
  endfunction

  function automatic void compare_lane(int lane);
    string who = $sformatf("lane %0d", lane);
    int number, size, place, value;
    golden_result(lane, number, value);
    compare({who, ", register number"}, 32'(rd), number);
    if (number != 0) compare($sformatf("%s, x%0d", who, number), result[lane], value);

    golden_store(lane, size, place, value);
    compare({who, ", store size"}, 32'(store_size), size);
    if (size != 0) compare({who, ", store address"}, address[lane], place);
    if (size != 0) compare({who, ", stored value"}, store_value[lane], value);
  endfunction

  always @(posedge clock) begin
    int model_pc, model_insn, model_lanes;
    reset <= 0;
    if (!reset) begin
      count++;
      // Once the program has ended, the model's step has no lanes, and the core must have none.
      done = !golden_step(model_pc, model_insn, model_lanes);
      compare("active lanes", 32'(active), model_lanes);
      if (!done) begin
        compare("pc", pc, model_pc);
        compare("encoding", insn, model_insn);
        for (int lane = 0; lane < LANES; lane++) if (active[lane]) compare_lane(lane);
      end
      if (done && !failed) $display("the core and rvsimt agree on %0d instructions", count - 1);
    end
  end
endmodule
