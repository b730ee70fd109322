unsafe(h1).
unsafe(h2).
unsafe(h3).
unsafe(h6).
unsafe(h4).
unsafe(h5).
unsafe(h7).
unsafe(h11).
