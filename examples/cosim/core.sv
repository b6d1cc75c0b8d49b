// A lockstep RV32I core that issues one instruction per clock. Each lane has its own PC. The lanes
// at the lowest one run together, which is min-PC reconvergence.
//
// There are no traps, and accesses must be aligned. Every CSR reads as the lane's number, and
// ecall ends a lane.
module core #(
    parameter int LANES = 4,
    parameter int WORDS = 4096
) (
    input logic clock,
    input logic reset,
    input logic [31:0] entry,
    input logic bug,  // makes lane 2's arithmetic shifts lose the sign

    // What the next rising edge will commit.
    output logic [31:0] pc,
    output logic [31:0] insn,
    output logic [LANES-1:0] active,
    output logic [4:0] rd,  // 0 if no register is written
    output logic [31:0] result[LANES],
    output logic [3:0] store_size,  // 0 if nothing is stored
    output logic [31:0] address[LANES],
    output logic [31:0] store_value[LANES]
);
  localparam logic [6:0] LUI = 7'h37, AUIPC = 7'h17, JAL = 7'h6f, JALR = 7'h67, BRANCH = 7'h63;
  localparam logic [6:0] LOAD = 7'h03, STORE = 7'h23, OP_IMM = 7'h13, OP = 7'h33, FENCE = 7'h0f;
  localparam logic [31:0] ECALL = 32'h73;
  localparam int TOP = $clog2(WORDS) + 1;  // the highest address bit that the memory decodes

  logic [31:0] memory[WORDS];  // the bench loads it
  logic [31:0] x[LANES][32];
  logic [31:0] pcs[LANES], next_pc[LANES];
  logic [LANES-1:0] live;

  // ---- Choose the lanes, fetch and decode ----

  always_comb begin
    pc = '1;
    for (int lane = 0; lane < LANES; lane++) if (live[lane] && pcs[lane] < pc) pc = pcs[lane];
    for (int lane = 0; lane < LANES; lane++) active[lane] = live[lane] && pcs[lane] == pc;
  end

  assign insn = memory[pc[TOP:2]];
  wire [6:0] opcode = insn[6:0];
  wire [2:0] funct3 = insn[14:12];
  wire [31:0] imm_i = {{20{insn[31]}}, insn[31:20]};
  wire [31:0] imm_s = {{20{insn[31]}}, insn[31:25], insn[11:7]};
  wire [31:0] imm_b = {{20{insn[31]}}, insn[7], insn[30:25], insn[11:8], 1'b0};
  wire [31:0] imm_j = {{12{insn[31]}}, insn[19:12], insn[20], insn[30:21], 1'b0};
  wire [31:0] imm_u = {insn[31:12], 12'b0};
  assign rd = opcode == BRANCH || opcode == STORE || opcode == FENCE ? 5'd0 : insn[11:7];
  assign store_size = opcode == STORE ? 4'd1 << funct3[1:0] : 4'd0;
  wire [31:0] store_bits = ~(32'hffffffff << 8 * store_size);

  // ---- Execute ----

  function automatic logic [31:0] alu(logic [2:0] kind, logic subtracts, logic keeps_sign,
                                      logic [31:0] a, logic [31:0] b);
    case (kind)
      3'd0: return subtracts ? a - b : a + b;
      3'd1: return a << b[4:0];
      3'd2: return {31'b0, $signed(a) < $signed(b)};
      3'd3: return {31'b0, a < b};
      3'd4: return a ^ b;
      3'd5: return a >> b[4:0] | (keeps_sign && a[31] ? ~(32'hffffffff >> b[4:0]) : 32'b0);
      3'd6: return a | b;
      default: return a & b;
    endcase
  endfunction

  function automatic logic is_taken(logic [2:0] kind, logic [31:0] a, logic [31:0] b);
    return kind[0] ^ (!kind[2] ? a == b : kind[1] ? a < b : $signed(a) < $signed(b));
  endfunction

  function automatic logic [31:0] extend(logic [2:0] kind, logic [31:0] bytes);
    case (kind[1:0])
      2'd0: return {{24{bytes[7] & !kind[2]}}, bytes[7:0]};
      2'd1: return {{16{bytes[15] & !kind[2]}}, bytes[15:0]};
      default: return bytes;
    endcase
  endfunction

  for (genvar lane = 0; lane < LANES; lane++) begin : lanes
    wire [31:0] a = x[lane][insn[19:15]], b = x[lane][insn[24:20]];
    wire [31:0] place = a + (opcode == STORE ? imm_s : imm_i);
    wire keeps_sign = insn[30] && !(bug && lane == 2);
    assign address[lane] = place;
    assign store_value[lane] = b & store_bits;

    always_comb
      case (opcode)
        LUI: result[lane] = imm_u;
        AUIPC: result[lane] = pc + imm_u;
        JAL, JALR: result[lane] = pc + 4;
        LOAD: result[lane] = extend(funct3, memory[place[TOP:2]] >> 8 * place[1:0]);
        OP_IMM: result[lane] = alu(funct3, 1'b0, keeps_sign, a, imm_i);
        OP: result[lane] = alu(funct3, insn[30], keeps_sign, a, b);
        default: result[lane] = lane;
      endcase

    always_comb
      case (opcode)
        JAL: next_pc[lane] = pc + imm_j;
        JALR: next_pc[lane] = {place[31:1], 1'b0};
        BRANCH: next_pc[lane] = pc + (is_taken(funct3, a, b) ? imm_b : 4);
        default: next_pc[lane] = pc + 4;
      endcase
  end

  // ---- Commit ----

  always @(posedge clock)
    for (int lane = 0; lane < LANES; lane++)
      if (reset) begin
        live[lane] <= 1'b1;
        pcs[lane] <= entry;
        x[lane][0] <= 32'b0;
      end else if (active[lane]) begin
        live[lane] <= insn != ECALL;
        pcs[lane] <= next_pc[lane];
        if (rd != 0) x[lane][rd] <= result[lane];
        for (int i = 0; i < 4; i++)
          if (i < store_size)
            memory[address[lane][TOP:2]][8*(32'(address[lane][1:0])+i)+:8] <=
                store_value[lane][8*i+:8];
      end
endmodule
